package e2e

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func pemFiles(t *testing.T, c tls.Certificate) (certificate, key string) {
	write := func(kind string, der []byte) string {
		return harness.File(t, string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})))
	}
	return write("CERTIFICATE", c.Leaf.Raw), write("PRIVATE KEY", harness.Must(x509.MarshalPKCS8PrivateKey(c.PrivateKey))(t))
}

// guardedNATS wants a client certificate and a user's credentials, which it returns as a file.
func guardedNATS(t *testing.T, secure *tls.Config) (address, credentials string) {
	operator, account, user := harness.Must(nkeys.CreateOperator())(t), harness.Must(nkeys.CreateAccount())(t), harness.Must(nkeys.CreateUser())(t)
	public := func(pair nkeys.KeyPair) string { return harness.Must(pair.PublicKey())(t) }
	accounts, claims := new(server.MemAccResolver), jwt.NewAccountClaims(public(account))
	claims.Limits.JetStreamLimits = jwt.JetStreamLimits{MemoryStorage: -1, DiskStorage: -1, Streams: -1, Consumer: -1}
	system := public(harness.Must(nkeys.CreateAccount())(t))
	for _, c := range []*jwt.AccountClaims{claims, jwt.NewAccountClaims(system)} {
		harness.Check(t, accounts.Store(c.Subject, harness.Must(c.Encode(operator))(t)))
	}
	broker := harness.Must(server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, JetStream: true, StoreDir: t.TempDir(), NoSigs: true, NoLog: true, AuthTimeout: 60,
		TLSConfig: secure, TLSVerify: true, TLSTimeout: 60, TrustedKeys: []string{public(operator)}, AccountResolver: accounts, SystemAccount: system,
	}))(t)
	broker.Start()
	t.Cleanup(broker.Shutdown)
	if !broker.ReadyForConnections(harness.Patience) {
		t.Fatal("NATS did not start")
	}
	file := harness.Must(jwt.FormatUserConfig(harness.Must(jwt.NewUserClaims(public(user)).Encode(account))(t), harness.Must(user.Seed())(t)))(t)
	return broker.ClientURL(), harness.File(t, string(file))
}

// guardedPostgres is a stand-in for a pooler that ends TLS in front of the test's real database.
func guardedPostgres(t *testing.T, secure *tls.Config, database string) *url.URL {
	_, plain := harness.ProxyDatabase(t, database)
	through, listener := harness.Must(url.Parse(plain))(t), harness.Must(net.Listen("tcp", "127.0.0.1:0"))(t)
	t.Cleanup(func() { _ = listener.Close() })
	relay := func(client net.Conn, target string) {
		defer client.Close()
		// The client opens with eight bytes that ask for TLS, and S agrees.
		_, _ = io.ReadFull(client, make([]byte, 8))
		_, _ = client.Write([]byte("S"))
		if backend, err := net.Dial("tcp", target); err == nil {
			secured := tls.Server(client, secure)
			go func() { _, _ = io.Copy(backend, secured); _ = backend.Close() }()
			_, _ = io.Copy(secured, backend)
		}
	}
	go func(target string) {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go relay(client, target)
		}
	}(through.Host)
	through.Host = listener.Addr().String()
	return through
}

func TestTLS_OnTheListenerAndToPostgresAndNATS(t *testing.T) {
	t.Parallel()
	authority, trusted := certify(t, "CA", nil), x509.NewCertPool()
	trusted.AddCert(authority.Leaf)
	secure := &tls.Config{Certificates: []tls.Certificate{certify(t, "server", &authority)}, ClientCAs: trusted, ClientAuth: tls.RequireAndVerifyClientCert}
	ca, _ := pemFiles(t, authority)
	otherCA, _ := pemFiles(t, certify(t, "another CA", nil))
	certificate, key := pemFiles(t, certify(t, "engine", &authority))

	s := ssePlan(t, sseOrigin)
	database := guardedPostgres(t, secure, s.config.Database)
	verifiedBy := func(ca string) string {
		database.RawQuery = url.Values{"sslmode": {"verify-full"}, "sslrootcert": {ca}, "sslcert": {certificate}, "sslkey": {key}}.Encode()
		return database.String()
	}
	var credentials string
	s.config.NATS, credentials = guardedNATS(t, secure)
	s.config.Database = verifiedBy(ca)
	s.config.Env = append(s.config.Env, "COUNTERSIGN_TLS_CERT="+certificate, "COUNTERSIGN_TLS_KEY="+key,
		"COUNTERSIGN_NATS_CA="+ca, "COUNTERSIGN_NATS_CERT="+certificate, "COUNTERSIGN_NATS_KEY="+key, "COUNTERSIGN_NATS_CREDS="+credentials)
	for mistake, cause := range map[string]string{
		"--tls-key=": "together", "--tls-key=" + ca: "cannot use --tls-cert", "--nats-creds=": "Authorization Violation", "--nats=": "give --nats",
		"--nats-ca=" + otherCA: "unknown authority", "--database=" + verifiedBy(otherCA): "unknown authority",
	} {
		refused := s.config.Launch(t, mistake)
		gateExpect(t, "the exit code with "+mistake, refused.Wait(), 1)
		expectMentions(t, refused.Stderr.String(), cause)
	}

	s.Node = s.config.Start(t)
	client := s.As(kioskSecret)
	client.HTTP = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}, ForceAttemptHTTP2: true}}
	defer client.HTTP.CloseIdleConnections()
	user := client.As(harness.Must(client.MintToken(t.Context(), contracts.TokenRequest{User: "p"}))(t).Token)
	book(t, user, slot(1))
	gateAsk(t, user, "talker", "Hello").expect(t, "", "Noted.")
	expectMentions(t, getText(t, strings.Replace(s.URL, "https", "http", 1)+"/healthz"), "HTTPS server")
}

// databaseRoles follows the production page. node is the configuration that the nodes start with.
type databaseRoles struct {
	t     *testing.T
	admin harness.Config
	node  *harness.Config
}

func planRoles(t *testing.T, config *harness.Config) databaseRoles {
	return databaseRoles{t, *config, config}
}

func (r databaseRoles) as(role string) harness.Config {
	config, address := r.admin, harness.Must(url.Parse(r.admin.Database))(r.t)
	address.User = url.User(address.Path[1:] + "_" + role)
	config.Database = address.String()
	return config
}

func (r databaseRoles) execute(as harness.Config, statements string) error {
	conn := harness.Connect(r.t, as.Database)
	defer conn.Close(r.t.Context())
	name := conn.Config().Database
	return errorOf(conn.Exec(r.t.Context(), strings.NewReplacer("database engine", "database "+name, "countersign_", name+"_").Replace(statements)))
}

func (r databaseRoles) create() (owner harness.Config) {
	harness.Check(r.t, r.execute(r.admin, docFile(r.t, "roles.sql")))
	return r.as("owner")
}

func (r databaseRoles) grant() {
	harness.Check(r.t, r.execute(r.as("owner"), docFile(r.t, "grants.sql")))
	r.node.Database = r.as("node").Database
}

func (r databaseRoles) setUp() {
	cliSucceeds(r.t, nil, onStorage(r.create(), "migrate")...)
	r.grant()
}

func TestRoles_ANodeWorksWithTheDocumentedGrantsAndCannotRewriteTheLog(t *testing.T) {
	t.Parallel()
	s := ssePlan(t, sseOrigin)
	roles := planRoles(t, &s.config)
	roles.setUp()
	s.Node = s.config.Start(t)
	user := s.patient("p")
	booked := book(t, user, slot(1))
	gateAsk(t, user, "talker", "Hello").expect(t, "", "Noted.")
	harness.Must(s.As(operatorSecret).Erase(t.Context(), contracts.ErasureRequest{Subject: "p"}))(t)
	if !slices.ContainsFunc(stepsOf(t, s.As(analystSecret), booked.TraceID), func(step contracts.Step) bool { return step.Erased }) {
		t.Error("nothing was erased")
	}
	harness.Must(s.As(adminSecret).Verify(t.Context()))(t)
	for _, statement := range []string{"update countersign.events set meta = ''", "delete from countersign.events", "truncate countersign.events", "drop table countersign.events"} {
		if roles.execute(s.config, statement) == nil {
			t.Errorf("a node may %s", statement)
		}
	}
}
