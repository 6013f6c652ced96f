package identity

import (
	"errors"
	"fmt"
	"slices"

	"github.com/countersign-engine/countersign/domain/catalog"
)

// The reasons for which Authorize refuses. All but the first two wrap ErrForbidden.
var (
	ErrUnauthenticated = errors.New("the credential is missing, expired or not valid")
	ErrUserRequired    = errors.New("a service identity cannot do this; use a user's token")
	ErrForbidden       = errors.New("forbidden")
	ErrRevoked         = fmt.Errorf("%w: access has been revoked", ErrForbidden)
	ErrDisabled        = fmt.Errorf("%w: the workspace is disabled", ErrForbidden)
	ErrMissingScope    = fmt.Errorf("%w: the credential lacks the scope", ErrForbidden)
	// ErrNotYours must read the same for what is foreign and for what does not exist.
	ErrNotYours = fmt.Errorf("%w: it does not exist, or is not yours to use", ErrForbidden)
)

// Authority is everything that decides what one tenant's principals may do.
type Authority struct {
	Catalog        *catalog.Catalog
	CatalogVersion int
	Grants         Grants
}

// Need is what an act requires. A zero field requires nothing.
type Need struct {
	Scope catalog.Scope
	User  bool
	Tool  string
}

// Authorize is the one check of authority. A token never outranks its client as the catalog now has it.
func (a Authority) Authorize(p *Principal, need Need) error {
	client, ok := a.Catalog.Client(p.Tenant, p.Client)
	switch {
	case !ok || p.Secret != nil && (!client.Honours(*p.Secret) || a.Grants.outlived(p)):
		return ErrUnauthenticated
	case a.Grants.revokes(p.Actor, ""):
		return ErrRevoked
	case a.disables(p, need):
		return ErrDisabled
	case need.User && !p.IsUser():
		return ErrUserRequired
	case need.Scope != "" && (!p.Claims(need.Scope) || !slices.Contains(client.Scopes, need.Scope)):
		return fmt.Errorf("%w %s", ErrMissingScope, need.Scope)
	case need.Tool == "":
		return nil
	case !client.Granted(need.Tool):
		return ErrNotYours
	case a.Grants.revokes(p.Actor, need.Tool):
		return ErrRevoked
	}
	return nil
}

// disables leaves a disabled workspace's operators and analysts their own work.
func (a Authority) disables(p *Principal, need Need) bool {
	workspace, ok := a.Catalog.Workspace(p.Tenant, p.Workspace)
	return ok && workspace.Disabled && p.IsUser() && (need.Tool != "" || need.Scope == catalog.ScopeTurns || need.Scope == catalog.ScopeCommands)
}

// Tool returns the named tool if the principal may use it. The catalog grants only tools that it has.
func (a Authority) Tool(p *Principal, name string) (*catalog.Tool, error) {
	if err := a.Authorize(p, Need{Tool: name}); err != nil {
		return nil, err
	}
	tool, ok := a.Catalog.Tool(p.Tenant, name)
	if !ok || !tool.OpenTo(p.Organisation) {
		return nil, ErrNotYours
	}
	return tool, nil
}
