package e2e

import (
	"crypto/elliptic"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"maps"
	"math/big"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func TestSYS09_AnIssuersTokenBooksAsItsClaimsSay(t *testing.T) {
	t.Parallel()
	issuer := sysNewIssuer(t)
	summary := `summary: '"Book for " + attributes.?name.orValue(subject) + " of " + attributes.?email.orValue("no email")'`
	s := sysSite(t, sysOIDCCatalog(t, "description: Book a slot", summary), issuer.env())
	parent := s.As(issuer.token(t, jwt.MapClaims{
		"sub": "parent-1", "patient": "child-1", "name": "Child One", "email": "unlisted", "aud": []string{"other", "countersign"}, "scope": "operate traces",
	}))
	booked := sysDone(t, parent, "book", sysBooking("s-1"))
	sent := s.downstream.Ledger("/book")[0].Header
	if booked.Summary != "Book for Child One of no email" || sent.Get("Countersign-User") != "parent-1" || sent.Get("Countersign-Subject") != "child-1" || sent.Get("Countersign-Client") != "app" {
		t.Errorf("the summary is %q, and the downstream received %v", booked.Summary, sent)
	}
	current(t, s.As(issuer.token(t, jwt.MapClaims{"sub": "parent-1", "patient": "child-1"})), booked)
	for _, other := range []jwt.MapClaims{{"sub": "parent-1"}, {"sub": "child-1"}, {"sub": "parent-2", "patient": "child-1"}} {
		expectProblem(t, errorOf(s.As(issuer.token(t, other)).Command(t.Context(), booked.CommandID)), contracts.CodeForbidden)
	}

	expectProblem(t, errorOf(parent.Revocations(t.Context())), contracts.CodeForbidden)
	expectProblem(t, errorOf(parent.Trace(t.Context(), booked.TraceID, "")), contracts.CodeForbidden)
	expectProblem(t, errorOf(parent.MintToken(t.Context(), contracts.TokenRequest{User: "parent-2"})), contracts.CodeForbidden)
	expectProblem(t, errorOf(parent.Prepare(t.Context(), "key-1", request("hold", `{"slotId":"s-1"}`))), contracts.CodeForbidden)

	prepared := prepare(t, parent, "book", sysBooking("s-2"))
	harness.Must(s.As(operatorSecret).Revoke(t.Context(), contracts.RevocationRequest{User: "parent-1"}))(t)
	expectProblem(t, errorOf(tryConfirm(t, parent, prepared)), contracts.CodeForbidden)
	s.expectWrites(t, "", 1)
	if fetches := issuer.Ledger(""); len(fetches) != 2 {
		t.Errorf("the issuer received %+v", fetches)
	}
}

func TestSYS09_ATokenThatIsNotTheIssuersForThisClientGets401(t *testing.T) {
	t.Parallel()
	issuer, stranger, rsaKey := sysNewIssuer(t), sysNewIssuer(t), sysRSAKey(t)
	issuer.publish(t, issuer.first, rsaKey)
	second := "  - {id: web, tenant: grace, oidc: {issuer: \"${ISSUER}\", audience: web}, scopes: [commands]}\ntools:\n"
	s := sysSite(t, sysOIDCCatalog(t, "\ntools:\n", "\n"+second), issuer.env())
	for _, valid := range []string{issuer.token(t, nil), issuer.token(t, jwt.MapClaims{"aud": "web"}), rsaKey.sign(t, issuer.claims(nil), nil)} {
		harness.Must(s.As(valid).Tools(t.Context()))(t)
	}

	public := harness.Must(x509.MarshalPKIXPublicKey(rsaKey.private.Public()))(t)
	confused := jwt.NewWithClaims(jwt.SigningMethodHS256, issuer.claims(nil))
	confused.Header["kid"] = rsaKey.id
	own, another := strings.Split(issuer.token(t, nil), "."), strings.Split(issuer.token(t, jwt.MapClaims{"sub": "patient-2"}), ".")
	tokens := map[string]string{
		"alg none":              harness.Must(jwt.NewWithClaims(jwt.SigningMethodNone, issuer.claims(nil)).SignedString(jwt.UnsafeAllowNoneSignatureType))(t),
		"HS256 under the DER":   harness.Must(confused.SignedString(public))(t),
		"HS256 under the PEM":   harness.Must(confused.SignedString(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: public})))(t),
		"other claims":          own[0] + "." + another[1] + "." + own[2],
		"no signature":          own[0] + "." + own[1] + ".",
		"another issuer's own":  stranger.token(t, nil),
		"another key, same kid": stranger.first.sign(t, issuer.claims(nil), jwt.MapClaims{"kid": issuer.first.id}),
		"keys that it names":    stranger.first.sign(t, issuer.claims(nil), jwt.MapClaims{"jku": stranger.URL + "/keys", "x5u": stranger.URL + "/keys"}),
		"a key that it holds":   stranger.first.sign(t, issuer.claims(nil), jwt.MapClaims{"jwk": stranger.first.public()}),
	}
	for name, changes := range map[string]jwt.MapClaims{
		"wrong issuer": {"iss": stranger.URL}, "issuer with a slash": {"iss": issuer.URL + "/"}, "no issuer": {"iss": nil},
		"wrong audience": {"aud": "other"}, "no audience": {"aud": nil}, "two clients' audiences": {"aud": []string{"countersign", "web"}},
		"no expiry": {"exp": nil}, "expired": {"exp": time.Now().Unix() - 1}, "not yet valid": {"nbf": time.Now().Add(time.Hour).Unix()},
		"no user": {"sub": nil}, "empty user": {"sub": ""}, "numeric user": {"sub": 7}, "list of users": {"sub": []string{"patient-1"}},
		"padded user": {"sub": " patient-1"}, "user with a line end": {"sub": "a\nb"}, "long user": {"sub": strings.Repeat("a", 257)},
		"null subject": {"patient": json.RawMessage("null")}, "empty subject": {"patient": ""}, "numeric subject": {"patient": 7},
		"large attributes": {"name": strings.Repeat("a", 5000)}, "a logout token": {"events": map[string]bool{}},
	} {
		tokens[name] = issuer.token(t, changes)
	}
	names := slices.Collect(maps.Keys(tokens))
	together(len(names), func(i int) {
		name := names[i]
		if _, err := s.As(tokens[name]).Prepare(t.Context(), name, request("cancel", `{"bookingId":1}`)); !hasCode(err, contracts.CodeUnauthenticated) {
			t.Errorf("%s: got %v", name, err)
		}
	})
	s.expectWrites(t, "", 0)
	if fetches := stranger.Ledger(""); len(fetches) > 0 {
		t.Errorf("an address from a token received %+v", fetches)
	}
}

// sysRespellings are other texts that a verifier may take for the same ES256 token.
func sysRespellings(t *testing.T, token string) []string {
	t.Helper()
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
	dot, last := strings.LastIndex(token, ".")+1, len(token)-1
	signature := harness.Must(base64.RawURLEncoding.DecodeString(token[dot:]))(t)
	s := new(big.Int).SetBytes(signature[32:])
	s.Sub(elliptic.P256().Params().N, s).FillBytes(signature[32:])
	spareBitSet := token[:last] + string(alphabet[strings.IndexByte(alphabet, token[last])|1])
	return []string{token[:dot] + base64.RawURLEncoding.EncodeToString(signature), spareBitSet, token + "==", token[:dot] + " " + token[dot:]}
}

func TestSYS09_AnIssuersTokenThatSignedOutStaysDeadHoweverItIsSpelt(t *testing.T) {
	t.Parallel()
	issuer, next := sysNewIssuer(t), sysECKey(t)
	issuer.publish(t, issuer.first, next)
	p := sysTwoNodes(t, sysOIDCCatalog(t), issuer.env())
	claims := issuer.claims(nil)
	patient := p.As(issuer.first.sign(t, claims, nil))
	same := append([]string{next.sign(t, claims, nil)}, sysRespellings(t, patient.Credential)...)
	for _, valid := range same[:2] {
		p.expectLive(t, p.As(valid))
	}
	prepared := prepare(t, patient, "book", sysBooking("s-1"))

	harness.Check(t, p.elsewhere(patient).SignOut(t.Context()))
	p.publish(t, sysOIDCCatalog(t, "audience: countersign", "audience: countersign, refreshEvery: 1h"))
	for _, token := range append(same, patient.Credential) {
		p.expectDead(t, p.As(token))
	}
	expectProblem(t, errorOf(tryConfirm(t, p.As(issuer.token(t, nil)), prepared)), contracts.CodeCommandNotPending)
	p.expectWrites(t, "", 0)
}

func TestSYS09_AnIssuersTokenOutlivesNoChangeToItsClient(t *testing.T) {
	t.Parallel()
	issuer, stranger := sysNewIssuer(t), sysNewIssuer(t)
	p := sysTwoNodes(t, sysOIDCCatalog(t), issuer.env())
	patient := p.As(issuer.token(t, nil))
	for _, pair := range [][]string{
		{"audience: countersign", "audience: other"},
		{"${ISSUER}", stranger.URL},
		{"audience: countersign", "audience: countersign, jwksUrl: '" + stranger.URL + "/keys'"},
		{"claims: {", "claims: {user: email, "},
		{sysOIDC, "secret: " + sysAppSecret},
	} {
		p.publish(t, sysOIDCCatalog(t))
		p.expectLive(t, patient)
		p.publish(t, sysOIDCCatalog(t, pair...))
		p.expectDead(t, patient)
	}
	p.publish(t, sysOIDCCatalog(t, "[commands, operate, traces]", "[operate]"))
	expectProblem(t, errorOf(p.elsewhere(patient).Tools(t.Context())), contracts.CodeForbidden)
}
