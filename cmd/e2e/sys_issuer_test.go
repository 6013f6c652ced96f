package e2e

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"maps"
	"net/http"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/golang-jwt/jwt/v5"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
)

const sysOIDC = `oidc: {issuer: "${ISSUER}", audience: countersign, claims: {subject: patient, attributes: [name]}}`

// sysOIDCCatalog has the client app take an issuer's tokens in place of having a secret.
func sysOIDCCatalog(t *testing.T, pairs ...string) string {
	t.Helper()
	catalog := edited(t, sysCatalog, "secret: "+sysAppSecret+", scopes: [commands]", sysOIDC+", scopes: [commands, operate, traces]")
	return edited(t, catalog, pairs...)
}

// sysIssuer is a stand-in OpenID Connect issuer. Its ledger holds each fetch.
type sysIssuer struct {
	*harness.Downstream
	// first is the key that it starts with.
	first sysKey
}

func sysNewIssuer(t *testing.T) sysIssuer {
	t.Helper()
	i := sysIssuer{harness.NewDownstream(t), sysECKey(t)}
	i.discover(t, i.URL, i.URL+"/keys")
	i.publish(t, i.first)
	return i
}

func (i sysIssuer) env() string { return "ISSUER=" + i.URL }

func (i sysIssuer) discover(t *testing.T, issuer, keys string) {
	t.Helper()
	i.On("/.well-known", harness.Answer(http.StatusOK, asText(t, map[string]string{"issuer": issuer, "jwks_uri": keys})))
}

func (i sysIssuer) publish(t *testing.T, keys ...sysKey) {
	t.Helper()
	i.On("/keys", harness.Answer(http.StatusOK, sysKeySet(t, keys...)))
}

func sysKeySet(t *testing.T, keys ...sysKey) string {
	t.Helper()
	set := jose.JSONWebKeySet{Keys: []jose.JSONWebKey{}}
	for _, key := range keys {
		set.Keys = append(set.Keys, key.public())
	}
	return asText(t, set)
}

// claims are those of a valid token, with changes. A change to nil removes the claim.
func (i sysIssuer) claims(changes jwt.MapClaims) jwt.MapClaims {
	claims := jwt.MapClaims{"iss": i.URL, "aud": "countersign", "sub": "patient-1", "exp": time.Now().Add(time.Hour).Unix(), "jti": rand.Text()}
	maps.Copy(claims, changes)
	for name, value := range changes {
		if value == nil {
			delete(claims, name)
		}
	}
	return claims
}

func (i sysIssuer) token(t *testing.T, changes jwt.MapClaims) string {
	t.Helper()
	return i.first.sign(t, i.claims(changes), nil)
}

type sysKey struct {
	id      string
	method  jwt.SigningMethod
	private crypto.Signer
}

func sysECKey(t *testing.T) sysKey {
	t.Helper()
	return sysKey{rand.Text(), jwt.SigningMethodES256, harness.Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))(t)}
}

func sysRSAKey(t *testing.T) sysKey {
	t.Helper()
	return sysKey{rand.Text(), jwt.SigningMethodRS256, harness.Must(rsa.GenerateKey(rand.Reader, 2048))(t)}
}

func (k sysKey) public() jose.JSONWebKey {
	return jose.JSONWebKey{KeyID: k.id, Key: k.private.Public()}
}

func (k sysKey) sign(t *testing.T, claims, header jwt.MapClaims) string {
	t.Helper()
	token := jwt.NewWithClaims(k.method, claims)
	token.Header["kid"] = k.id
	maps.Copy(token.Header, header)
	return harness.Must(token.SignedString(k.private))(t)
}
