package access

import (
	"crypto/sha256"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/google/uuid"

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
	Visit        uuid.UUID       `json:"visit"`
	// Issued is in microseconds, since an erasure must tell the tokens before it from those after.
	Issued int64 `json:"issued"`
	// Attributes are sealed.
	Attributes []byte `json:"attributes,omitempty"`
}

var tokenParser = jwt.NewParser(
	jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Name}), jwt.WithExpirationRequired(), jwt.WithStrictDecoding())

// signingKey depends on the client's secret, so replacing a leaked secret ends every token minted with it.
func (g *Gate) signingKey(c *claims, secret [sha256.Size]byte) []byte {
	key := g.journal.Store.Derive("token", c.Tenant, c.Client, string(secret[:]))
	return key[:]
}

func (g *Gate) sign(p *identity.Principal, expires time.Time) (string, error) {
	c := &claims{
		RegisteredClaims: jwt.RegisteredClaims{Subject: p.User, ExpiresAt: jwt.NewNumericDate(expires)},
		Tenant:           p.Tenant, Client: p.Client, About: p.Subject, Scopes: p.Scopes, Visit: p.Visit, Issued: p.Issued.UnixMicro(),
		Device: p.Device, Organisation: p.Organisation, Workspace: p.Workspace,
	}
	if err := g.sealAttributes(c, p.Attributes); err != nil {
		return "", err
	}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, c).SignedString(g.signingKey(c, *p.Secret))
}

// user completes a principal with the references that stand for its people.
func (g *Gate) user(p identity.Principal) *identity.Principal {
	p.UserRef, p.SubjectRef = g.Ref(p.Tenant, p.User), g.Ref(p.Tenant, p.Subject)
	return &p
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
	attributes, err := g.openAttributes(&c)
	return session{expires: c.ExpiresAt.Time, principal: g.user(identity.Principal{
		Tenant: c.Tenant, Person: identity.Person{User: c.Subject, Subject: c.About},
		Actor:  identity.Actor{Client: c.Client, Device: c.Device, Organisation: c.Organisation, Workspace: c.Workspace},
		Scopes: c.Scopes, Attributes: attributes, Visit: c.Visit, Secret: &secret, Issued: time.UnixMicro(c.Issued),
	})}, err
}
