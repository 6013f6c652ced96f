package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

// certify makes a certificate for the loopback address. With no issuer, it is an authority's own.
func certify(t *testing.T, name string, issuer *tls.Certificate) tls.Certificate {
	key := harness.Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))(t)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour), IsCA: issuer == nil, BasicConstraintsValid: true,
	}
	if issuer == nil {
		issuer = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	der := harness.Must(x509.CreateCertificate(rand.Reader, template, issuer.Leaf, key.Public(), issuer.PrivateKey))(t)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: harness.Must(x509.ParseCertificate(der))(t)}
}

func pemVariable(name, kind string, der []byte) string {
	return name + "=" + string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}

func TestSYS02_AClientCertificateAndAPrivateCA(t *testing.T) {
	t.Parallel()
	authority := certify(t, "hospital CA", nil)
	engine, trusted := certify(t, "engine", &authority), x509.NewCertPool()
	trusted.AddCert(authority.Leaf)
	var requests atomic.Int32
	his := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		fmt.Fprintf(w, "%q", r.TLS.PeerCertificates[0].Subject.CommonName)
	}))
	his.TLS = &tls.Config{Certificates: []tls.Certificate{certify(t, "his", &authority)}, ClientCAs: trusted, ClientAuth: tls.RequireAndVerifyClientCert}
	his.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	his.StartTLS()
	t.Cleanup(his.Close)

	s := newGuardedSite(t, `tls: {certificate: "${CERT}", key: "${KEY}", ca: "${CA}"}`, "DOWNSTREAM="+his.URL,
		pemVariable("CA", "CERTIFICATE", authority.Leaf.Raw), pemVariable("CERT", "CERTIFICATE", engine.Leaf.Raw),
		pemVariable("KEY", "PRIVATE KEY", harness.Must(x509.MarshalPKCS8PrivateKey(engine.PrivateKey))(t)))
	patient := s.patient("patient-1")
	done := bookSlot(t, patient, "s-1")
	if expectState(t, done, contracts.StateSucceeded); string(done.Result) != `"engine"` {
		t.Errorf("the system saw %s", done.Result)
	}

	for _, half := range []string{`tls: {certificate: "${CERT}", key: "${KEY}"}`, `tls: {ca: "${CA}"}`} {
		harness.Must(s.As(adminSecret).PublishCatalog(t.Context(), guardedCatalog(half)))(t)
		_, err := callTool(t, patient, "find", "")
		_ = expectProblem(t, err, contracts.CodeToolFailed)
	}
	if requests.Load() != 1 {
		t.Errorf("the system served %d requests", requests.Load())
	}
}
