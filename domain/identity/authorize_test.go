package identity_test

import (
	"crypto/sha256"
	"errors"
	"testing"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/identity"
)

const source = `
clients:
  - {id: kiosk, tenant: mercy, secret: the-kiosk-secret, scopes: [commands, admin], tools: [book]}
tools:
  - {name: book, tenant: mercy, risk: L2, call: &call {http: {url: "https://his.example"}}}
  - {name: refund, tenant: mercy, risk: L2, call: *call}
  - {name: foreign, tenant: grace, risk: L2, call: *call}
`

var (
	alice, bob = uuid.UUID{1}, uuid.UUID{2}
	toBook     = identity.Need{Scope: catalog.ScopeCommands, User: true, Tool: "book"}
)

func setUp(t *testing.T) (identity.Authority, *identity.Principal) {
	t.Helper()
	compiled, err := catalog.Parse([]byte(source), nil)
	if err != nil {
		t.Fatal(err)
	}
	return identity.Authority{Catalog: compiled}, &identity.Principal{
		Tenant: "mercy", Actor: identity.Actor{Client: "kiosk", UserRef: alice},
		Scopes: []catalog.Scope{catalog.ScopeCommands, catalog.ScopeOperate},
		Secret: new(sha256.Sum256([]byte("the-kiosk-secret"))),
	}
}

func TestAuthorizeChecksThePrincipal(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*identity.Principal)
		want   error
	}{
		"as minted":          {func(*identity.Principal) {}, nil},
		"recorded authority": {func(p *identity.Principal) { p.Secret = nil }, nil},
		"rotated secret":     {func(p *identity.Principal) { p.Secret[0]++ }, identity.ErrUnauthenticated},
		"removed client":     {func(p *identity.Principal) { p.Client = "gone" }, identity.ErrUnauthenticated},
		"another tenant":     {func(p *identity.Principal) { p.Tenant = "grace" }, identity.ErrUnauthenticated},
		"service identity":   {func(p *identity.Principal) { p.UserRef = uuid.Nil }, identity.ErrUserRequired},
		"another scope":      {func(p *identity.Principal) { p.Scopes = []catalog.Scope{catalog.ScopeAdmin} }, identity.ErrMissingScope},
	} {
		authority, p := setUp(t)
		c.change(p)
		if err := authority.Authorize(p, toBook); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

func TestAScopeNeedsBothTokenAndClient(t *testing.T) {
	authority, p := setUp(t)
	for _, scope := range []catalog.Scope{catalog.ScopeOperate, catalog.ScopeAdmin} {
		if err := authority.Authorize(p, identity.Need{Scope: scope}); !errors.Is(err, identity.ErrMissingScope) {
			t.Errorf("%s: got %v", scope, err)
		}
	}
}

func TestUngrantedForeignAndMadeUpToolsReadAlike(t *testing.T) {
	authority, p := setUp(t)
	if tool, err := authority.Tool(p, "book"); err != nil || tool.Name != "book" {
		t.Errorf("book: got %v, %v", tool, err)
	}
	for _, name := range []string{"refund", "foreign", "made_up", ""} {
		if _, err := authority.Tool(p, name); err == nil || err.Error() != identity.ErrNotYours.Error() {
			t.Errorf("%q: got %v", name, err)
		}
	}
}

func TestARevocationReachesOnlyItsTargetUntilLifted(t *testing.T) {
	for target, want := range map[identity.Target]error{
		{UserRef: alice}:                 identity.ErrRevoked,
		{UserRef: alice, Tool: "book"}:   identity.ErrRevoked,
		{Client: "kiosk"}:                identity.ErrRevoked,
		{Client: "kiosk", Tool: "book"}:  identity.ErrRevoked,
		{UserRef: alice, Tool: "refund"}: nil,
		{UserRef: bob}:                   nil,
		{Client: "portal"}:               nil,
	} {
		revoked, p := setUp(t)
		revoked.Grants = revoked.Grants.Evolve(&identity.Revoked{Target: target})
		lifted := revoked
		lifted.Grants = revoked.Grants.Evolve(&identity.Reinstated{Target: target})
		if err := revoked.Authorize(p, toBook); !errors.Is(err, want) {
			t.Errorf("%+v: got %v, want %v", target, err, want)
		}
		if err := lifted.Authorize(p, toBook); err != nil {
			t.Errorf("%+v, lifted: got %v", target, err)
		}
	}
}

func TestRevocationsAreListedOldestFirst(t *testing.T) {
	older := &identity.Revoked{ID: uuid.UUID{1}, Target: identity.Target{UserRef: bob}}
	newer := &identity.Revoked{ID: uuid.UUID{2}, Target: identity.Target{UserRef: alice}}
	grants := identity.Grants{}.Evolve(newer, older)
	if got := grants.Revocations(); len(got) != 2 || got[0] != older || grants.Revocation(newer.Target) != newer {
		t.Errorf("got %v", got)
	}
}
