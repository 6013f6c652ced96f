// Package openid verifies OpenID Connect tokens, with keys that it fetches from the catalog's issuers.
package openid

import (
	"context"
	"crypto/sha256"
	"log/slog"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-jose/go-jose/v4"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign-engine/countersign/adapters/egress"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/eventstore/cache"
)

// maxSources is more than one catalog can declare.
const maxSources = 1 << 15

// algorithms are all asymmetric, so a public key can never serve as a secret.
var algorithms = []jose.SignatureAlgorithm{
	jose.RS256, jose.RS384, jose.RS512, jose.PS256, jose.PS384, jose.PS512, jose.ES256, jose.ES384, jose.ES512, jose.EdDSA,
}

// Verifier implements the port to issuers.
type Verifier struct {
	logger     *slog.Logger
	transports egress.Transports
	// sources is by the digest of an oidc section, so an edit to one forgets its keys.
	sources cache.Cache[[sha256.Size]byte, *source]
}

// NewVerifier returns a verifier that has fetched nothing yet.
func NewVerifier(logger *slog.Logger) *Verifier {
	return &Verifier{logger: logger, sources: cache.New(cache.Options[[sha256.Size]byte, *source]{Size: maxSources})}
}

// Verify returns a valid token's claims. It reads no address and no key from the token.
func (v *Verifier) Verify(ctx context.Context, issuer *catalog.OIDC, policy *catalog.Egress, token string) (jsontext.Value, error) {
	signed, err := jose.ParseSignedCompact(token, algorithms)
	if err != nil {
		return nil, identity.ErrUnauthenticated
	}
	keys := v.sources.Obtain(issuer.Digest, func() *source { return newSource(issuer, v.logger) })
	claims, err := keys.verify(ctx, v.transports.Under(policy), signed)
	if err != nil {
		return nil, err
	}
	rules := &oidc.Config{ClientID: issuer.Audience, SupportedSigningAlgs: []string{signed.Signatures[0].Header.Algorithm}}
	if _, err := oidc.NewVerifier(issuer.Issuer, verified(claims), rules).Verify(ctx, token); err != nil {
		return nil, identity.ErrUnauthenticated
	}
	return claims, nil
}

// verified hands the library the claims of a token whose signature has been checked. The library's own key set
// never forgets a key, fetches for every bad token, and does not say whether the token or the issuer is at fault.
type verified []byte

func (claims verified) VerifySignature(context.Context, string) ([]byte, error) { return claims, nil }
