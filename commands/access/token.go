package access

import (
	"crypto/sha256"

	"github.com/golang-jwt/jwt/v5"

	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/identity"
)

// claims carry the whole principal, so a token needs no look-up.
type claims struct {
	jwt.RegisteredClaims
	Tenant       string          `json:"tenant"`
	Client       string          `json:"client"`
	About        string          `json:"about"`
	Device       string          `json:"device,omitempty"`
	Organisation string          `json:"organisation,omitempty"`
	Workspace    string          `json:"workspace,omitempty"`
	Scopes       []catalog.Scope `json:"scopes"`
}

var tokenParser = jwt.NewParser(
	jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Name}), jwt.WithExpirationRequired(), jwt.WithStrictDecoding())

// signingKey depends on the client's secret, so replacing a leaked secret ends every token minted with it.
func (g *Gate) signingKey(c *claims, secret [sha256.Size]byte) []byte {
	key := g.journal.Store.Derive("token", c.Tenant, c.Client, string(secret[:]))
	return key[:]
}

func (g *Gate) sign(c *claims, secret [sha256.Size]byte) (string, error) {
	return jwt.NewWithClaims(jwt.SigningMethodHS256, c).SignedString(g.signingKey(c, secret))
}

func (g *Gate) verify(inForce *catalog.Catalog, token string) (session, error) {
	var (
		c      claims
		secret [sha256.Size]byte
	)
	_, err := tokenParser.ParseWithClaims(token, &c, func(*jwt.Token) (any, error) {
		client, ok := inForce.Client(c.Tenant, c.Client)
		if !ok {
			return nil, identity.ErrUnauthenticated
		}
		secret = client.SecretDigest
		return g.signingKey(&c, secret), nil
	})
	if err != nil {
		return session{}, identity.ErrUnauthenticated
	}
	return session{expires: c.ExpiresAt.Time, principal: &identity.Principal{
		Tenant: c.Tenant, Person: identity.Person{User: c.Subject, Subject: c.About},
		Actor: identity.Actor{
			Client: c.Client, UserRef: g.Ref(c.Tenant, c.Subject), Device: c.Device, Organisation: c.Organisation, Workspace: c.Workspace,
		},
		SubjectRef: g.Ref(c.Tenant, c.About), Scopes: c.Scopes, Secret: &secret,
	}}, nil
}
