package e2e

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

const (
	sysSigningKey = "signing-key-0123456789"
	sysNextKey    = "next-signing-key-0123456789"
)

var (
	sysSigningEnv = []string{"SIGNING_KEY=" + sysSigningKey, "NEXT_KEY=" + sysNextKey}
	sysSigner     = contracts.Signer{Tenant: "mercy", Client: "app", Secret: sysSigningKey}
	sysMint       = contracts.Message{Method: http.MethodPost, Target: "/v2/tokens", Body: []byte(`{"user":"patient-1"}`)}
)

// sysSigningCatalog has the client app sign in place of sending its secret.
func sysSigningCatalog(t *testing.T) string {
	t.Helper()
	return edited(t, sysCatalog, "secret: "+sysAppSecret, `signingSecret: "${SIGNING_KEY}"`)
}

func sysSigning(n *harness.Node, signer contracts.Signer) contracts.Client {
	return contracts.Client{URL: n.URL, Signer: &signer}
}

// sysSend sends a message under any signature, and returns the problem if it is refused.
func sysSend(t *testing.T, n *harness.Node, m contracts.Message, signature contracts.Signature) (status int, err error) {
	r, err := http.NewRequestWithContext(t.Context(), m.Method, n.URL+m.Target, bytes.NewReader(m.Body))
	if err != nil {
		return 0, err
	}
	r.Header.Set("Authorization", signature.Authorization())
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	if response.StatusCode < http.StatusBadRequest {
		return response.StatusCode, nil
	}
	problem := new(contracts.Problem)
	return response.StatusCode, cmp.Or[error](json.NewDecoder(response.Body).Decode(problem), problem)
}

func sysNonces(t *testing.T, s *site) (count int) {
	t.Helper()
	conn := harness.Connect(t, s.config.Database)
	defer conn.Close(t.Context())
	harness.Check(t, conn.QueryRow(t.Context(), "select count(*) from countersign.nonces").Scan(&count))
	return count
}

func TestSYS09_ASigningClientMintsTokensThatBook(t *testing.T) {
	t.Parallel()
	s := sysSite(t, edited(t, sysSigningCatalog(t), "scopes: [commands], tools: [book, cancel]", "scopes: [commands, traces], tools: [book, cancel]"), sysSigningEnv...)
	app := sysSigning(s.Node, sysSigner)
	token := harness.Must(app.MintToken(t.Context(), contracts.TokenRequest{User: "病人 1&2"}))(t)
	booked := sysDone(t, app.As(token.Token), "book", sysBooking("s-1"))

	traces := harness.Must(app.Traces(t.Context(), contracts.TraceFilter{Subject: "病人 1&2"}, contracts.Page{}))(t)
	if len(traces.Items) != 1 || traces.Items[0].TraceID != booked.TraceID {
		t.Errorf("a signed query found %+v", traces)
	}
	harness.Must(app.Trace(t.Context(), booked.TraceID, ""))(t)
	expectProblem(t, errorOf(app.Call(t.Context(), "no/such tool", contracts.CallRequest{})), contracts.CodeForbidden)
	expectProblem(t, errorOf(app.Prepare(t.Context(), "key-1", request("book", sysBooking("s-2")))), contracts.CodeUserRequired)
	expectProblem(t, errorOf(s.As(sysSigningKey).Tools(t.Context())), contracts.CodeUnauthenticated)
	s.expectWrites(t, "", 1)
}

func TestSYS09_AnAlteredRequestAndAnUnknownClientGetOne401AndStoreNothing(t *testing.T) {
	t.Parallel()
	s := sysSite(t, sysSigningCatalog(t), sysSigningEnv...)
	signature, details := sysSigner.Sign(sysMint, time.Now(), rand.Text()), map[string]bool{}
	refused := func(m contracts.Message, signature contracts.Signature) {
		t.Helper()
		details[expectProblem(t, errorOf(sysSend(t, s.Node, m, signature)), contracts.CodeUnauthenticated).Detail] = true
	}
	refused(contracts.Message{Method: sysMint.Method, Target: sysMint.Target, Body: []byte(`{"user":"patient-2"}`)}, signature)
	refused(contracts.Message{Method: sysMint.Method, Target: sysMint.Target, Body: append([]byte(" "), sysMint.Body...)}, signature)
	refused(contracts.Message{Method: sysMint.Method, Target: "/v2/revocations", Body: sysMint.Body}, signature)
	refused(contracts.Message{Method: sysMint.Method, Target: sysMint.Target + "?a=1", Body: sysMint.Body}, signature)
	refused(contracts.Message{Method: http.MethodPost, Target: "/v2/revocations"},
		sysSigner.Sign(contracts.Message{Method: http.MethodGet, Target: "/v2/revocations"}, time.Now(), rand.Text()))
	later, renamed := signature, signature
	later.Time, renamed.Nonce = signature.Time.Add(time.Second), rand.Text()
	refused(sysMint, later)
	refused(sysMint, renamed)

	digest := sha256.Sum256([]byte(kioskSecret))
	for _, signer := range []contracts.Signer{
		{Tenant: "mercy", Client: "app", Secret: sysNextKey}, {Tenant: "grace", Client: "app", Secret: sysSigningKey},
		{Tenant: "mercy", Client: "nobody", Secret: sysSigningKey}, {Tenant: "mercy", Client: "nobody"}, {Tenant: "mercy", Client: "kiosk"},
		{Tenant: "mercy", Client: "kiosk", Secret: kioskSecret}, {Tenant: "mercy", Client: "kiosk", Secret: string(digest[:])},
		{Tenant: "mercy", Client: "kiosk", Secret: fmt.Sprintf("sha256:%x", digest)},
	} {
		refused(sysMint, signer.Sign(sysMint, time.Now(), signature.Nonce))
		refused(sysMint, signer.Sign(sysMint, time.Now().Add(-time.Hour), signature.Nonce))
	}
	if stored := sysNonces(t, s); len(details) != 1 || stored != 0 {
		t.Errorf("the refusals say %v, and %d nonces are stored", details, stored)
	}
	harness.Must(sysSend(t, s.Node, sysMint, signature))(t)

	large := contracts.Message{Method: sysMint.Method, Target: sysMint.Target, Body: make([]byte, contracts.MaxRequestBytes+1)}
	expectProblem(t, errorOf(sysSend(t, s.Node, large, sysSigner.Sign(large, time.Now(), rand.Text()))), contracts.CodeTooLarge)
}

func TestSYS09_ASignaturesTimeMustBeWithinFiveMinutes(t *testing.T) {
	t.Parallel()
	s := sysSite(t, sysSigningCatalog(t), sysSigningEnv...)
	at := func(offset time.Duration) (int, error) {
		return sysSend(t, s.Node, sysMint, sysSigner.Sign(sysMint, time.Now().Add(offset), rand.Text()))
	}
	for _, offset := range []time.Duration{-301 * time.Second, 6 * time.Minute, -24 * time.Hour, 290 * 365 * 24 * time.Hour} {
		expectProblem(t, errorOf(at(offset)), contracts.CodeUnauthenticated)
	}
	for _, offset := range []time.Duration{-4 * time.Minute, 299 * time.Second} {
		harness.Must(at(offset))(t)
	}
}

func TestSYS09_ANonceWorksOnceAcrossNodesAndRestarts(t *testing.T) {
	t.Parallel()
	p := sysTwoNodes(t, sysSigningCatalog(t), sysSigningEnv...)
	used := sysSigner.Sign(sysMint, time.Now(), rand.Text())
	harness.Must(sysSend(t, p.Node, sysMint, used))(t)
	expectProblem(t, errorOf(sysSend(t, p.other, sysMint, used)), contracts.CodeUnauthenticated)
	expectProblem(t, errorOf(sysSend(t, p.other, sysMint, sysSigner.Sign(sysMint, used.Time.Add(time.Minute), used.Nonce))), contracts.CodeUnauthenticated)

	var (
		raced  = sysSigner.Sign(sysMint, time.Now(), rand.Text())
		faults = make([]error, 16)
	)
	together(len(faults), func(i int) {
		_, faults[i] = sysSend(t, []*harness.Node{p.Node, p.other}[i%2], sysMint, raced)
	})
	if rest := slices.DeleteFunc(faults, func(err error) bool { return hasCode(err, contracts.CodeUnauthenticated) }); len(rest) != 1 || rest[0] != nil {
		t.Errorf("beside refusals, one request sent many times gave %v", rest)
	}

	p.Kill()
	p.other.Kill()
	p.Node = p.config.Start(t)
	if refusal := expectProblem(t, errorOf(sysSend(t, p.Node, sysMint, used)), contracts.CodeUnauthenticated); !strings.Contains(refusal.Detail, "nonce") {
		t.Errorf("after a restart, the refusal is %+v", refusal)
	}
}

func TestSYS09_ANewSigningSecretEndsTheOldOneAndItsTokens(t *testing.T) {
	t.Parallel()
	both := edited(t, sysCatalog, "secret: "+sysAppSecret, "secret: "+sysAppSecret+`, signingSecret: "${SIGNING_KEY}"`)
	p := sysTwoNodes(t, both, sysSigningEnv...)
	old := sysSigning(p.Node, sysSigner)
	signedFor := old.As(harness.Must(old.MintToken(t.Context(), contracts.TokenRequest{User: "patient-1"}))(t).Token)
	ended := []contracts.Client{old, signedFor, p.User(sysAppSecret, contracts.TokenRequest{User: "patient-2"})}
	for _, caller := range ended {
		p.expectLive(t, caller)
	}

	p.publish(t, edited(t, both, "SIGNING_KEY", "NEXT_KEY"))
	next := sysSigning(p.other, contracts.Signer{Tenant: "mercy", Client: "app", Secret: sysNextKey})
	p.expectLive(t, next.As(harness.Must(next.MintToken(t.Context(), contracts.TokenRequest{User: "patient-1"}))(t).Token))
	p.expectLive(t, p.As(sysAppSecret))
	for _, caller := range ended {
		p.expectDead(t, caller)
	}

	harness.Must(p.As(operatorSecret).Revoke(t.Context(), contracts.RevocationRequest{Client: "app"}))(t)
	expectProblem(t, errorOf(next.Tools(t.Context())), contracts.CodeForbidden)
}
