package openid

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-jose/go-jose/v4"

	"github.com/countersign-engine/countersign/domain/catalog"
)

var private = ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func written(key jose.JSONWebKey) string { return string(must(json.Marshal(key))) }

func listing(keys ...string) string { return `{"keys":[` + strings.Join(keys, ",") + `]}` }

func signedBy(algorithm jose.SignatureAlgorithm, key jose.JSONWebKey) *jose.JSONWebSignature {
	signed := must(must(jose.NewSigner(jose.SigningKey{Algorithm: algorithm, Key: key}, nil)).Sign([]byte("{}")))
	return must(jose.ParseSignedCompact(must(signed.CompactSerialize()), algorithms))
}

func TestOnlyAKeyThatIsFitForItOpensAToken(t *testing.T) {
	t.Parallel()
	short := must(rsa.GenerateKey(rand.Reader, 1024))
	public, named := private.Public(), signedBy(jose.EdDSA, jose.JSONWebKey{KeyID: "a", Key: private})
	for name, c := range map[string]struct {
		key   jose.JSONWebKey
		token *jose.JSONWebSignature
		fits  bool
	}{
		"as named":              {jose.JSONWebKey{KeyID: "a", Key: public, Use: "sig", Algorithm: "EdDSA"}, named, true},
		"none named":            {jose.JSONWebKey{KeyID: "a", Key: public}, signedBy(jose.EdDSA, jose.JSONWebKey{Key: private}), true},
		"another name":          {jose.JSONWebKey{KeyID: "b", Key: public}, named, false},
		"for encryption":        {jose.JSONWebKey{KeyID: "a", Key: public, Use: "enc"}, named, false},
		"for another algorithm": {jose.JSONWebKey{KeyID: "a", Key: public, Algorithm: "ES256"}, named, false},
		"given away":            {jose.JSONWebKey{KeyID: "a", Key: private}, named, false},
		"too short":             {jose.JSONWebKey{Key: short.Public()}, signedBy(jose.RS256, jose.JSONWebKey{Key: short}), false},
	} {
		keys, err := parseKeys([]byte(listing(`{"kty":"of a new kind"}`, written(c.key))))
		if _, fits := keys.open(c.token); err != nil || fits != c.fits {
			t.Errorf("%s: fits = %t, %v", name, fits, err)
		}
	}
}

func FuzzParseKeys(f *testing.F) {
	valid := written(jose.JSONWebKey{Key: private.Public()})
	for _, seed := range []string{
		``, `null`, `{}`, `{"keys":null}`, `<html>`, listing(), listing(valid), listing(`null`, `7`, `{"kty":"oct","k":"AA"}`),
		listing(`{"kty":"RSA","n":"","e":""}`, `{"kty":"EC","crv":"P-256","x":"AA","y":"AA"}`), listing(strings.Repeat(valid+",", maxKeys) + valid),
	} {
		f.Add(seed)
	}
	token := signedBy(jose.EdDSA, jose.JSONWebKey{Key: ed25519.NewKeyFromSeed([]byte(strings.Repeat("x", ed25519.SeedSize)))})
	f.Fuzz(func(t *testing.T, document string) {
		keys, err := parseKeys([]byte(document))
		if _, fits := keys.open(token); fits || len(keys) > maxKeys || err == nil && !strings.Contains(document, "[") {
			t.Errorf("got %v, %v", keys, err)
		}
	})
}

// standIn answers every request in place of the network.
type standIn func(w http.ResponseWriter, r *http.Request)

func (answer standIn) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	answer(w, r)
	return w.Result(), r.Context().Err()
}

func TestAnHTTPSIssuerCannotNameKeysInClear(t *testing.T) {
	t.Parallel()
	issuer := &catalog.OIDC{Issuer: "https://login.example"}
	_, err := fetchKeys(standIn(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"issuer":%q,"jwks_uri":"http://login.example/keys","keys":[]}`, issuer.Issuer)
	}), issuer)
	if err == nil || !strings.Contains(err.Error(), errKeysNotSecure.Error()) {
		t.Errorf("got %v", err)
	}
}

func TestCachedKeysOutlastASilentIssuerOnlyForSoLong(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		keys := newSource(&catalog.OIDC{JWKSURL: "https://login.example/keys?key=PRIVATE", RefreshEvery: time.Minute}, slog.New(slog.DiscardHandler))
		verify := func(issuer standIn) (time.Duration, error) {
			began := time.Now()
			_, err := keys.verify(t.Context(), issuer, signedBy(jose.EdDSA, jose.JSONWebKey{Key: private}))
			return time.Since(began), err
		}
		silent := func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
		if _, err := verify(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, listing(written(jose.JSONWebKey{Key: private.Public()})))
		}); err != nil {
			t.Fatal(err)
		}
		// The clock is the bubble's own, so these times are exact.
		for _, step := range []struct{ after, waits time.Duration }{{time.Second, 0}, {time.Minute, fetchTimeout}, {outageGrace - time.Minute, 0}} {
			time.Sleep(step.after)
			if waited, err := verify(silent); err != nil || waited != step.waits {
				t.Errorf("after %v more: waited %v for %v", step.after, waited, err)
			}
		}
		time.Sleep(time.Minute)
		if _, err := verify(silent); err == nil || err.Error() != failure("keys", context.DeadlineExceeded).Error() {
			t.Errorf("past the grace: got %v", err)
		}
	})
}
