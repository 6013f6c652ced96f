package gateway

import (
	"context"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/model"
	"github.com/countersign-engine/countersign/domain/usage"
)

var (
	errNoWorkspace = fmt.Errorf("%w: the token names no workspace of this tenant", identity.ErrForbidden)
	errNotAllowed  = fmt.Errorf("%w: the workspace does not allow this agent's provider and model", identity.ErrForbidden)
)

// Session is one turn's use of the gateway. It is for one goroutine at a time.
type Session struct {
	gateway   *Gateway
	caller    access.Caller
	turn      uuid.UUID
	catalog   *catalog.Catalog
	workspace *catalog.Workspace
	// targets are in order of preference, and at is the one in use. A turn that has fallen back stays there.
	targets []catalog.Target
	at      int
	// admitted is the first attempt, from its reservation until it is made.
	admitted *attempt
	used     model.Usage
	// spoke is set once any text has been passed on.
	spoke bool
}

// Route finds what the caller's workspace lets the agent ask. It reserves nothing.
func (g *Gateway) Route(caller access.Caller, in *catalog.Catalog, agent *catalog.Agent, turn uuid.UUID) (*Session, error) {
	workspace, ok := in.Workspace(caller.Tenant, caller.Workspace)
	if !ok {
		return nil, errNoWorkspace
	}
	targets := workspace.Route(agent)
	if len(targets) == 0 {
		return nil, errNotAllowed
	}
	return &Session{gateway: g, caller: caller, turn: turn, catalog: in, workspace: workspace, targets: targets}, nil
}

// Admit counts the turn against its rates and reserves its first call, in the commit that starts it. So a
// turn that cannot be paid for never begins. The request must be the first that Complete gets.
func (s *Session) Admit(ctx context.Context, u *journal.Unit, request model.Request) error {
	tenant := s.catalog.Tenant(s.caller.Tenant)
	reserved, err := s.reserve(ctx, u, tenant, s.address(request), 1, s.rates(tenant, u.Now)...)
	if err == nil {
		s.admitted = &reserved
	}
	return err
}

// Close gives back what was admitted and never used. If it cannot, the attempt's lease runs out.
func (s *Session) Close(ctx context.Context) {
	if s.admitted != nil {
		_ = s.gateway.settle(ctx, *s.admitted, usage.Outcome{Code: model.Stopped}, usage.Dialogue{})
		s.admitted = nil
	}
}

// Target is the provider and model in use.
func (s *Session) Target() catalog.Target { return s.targets[s.at] }

// CallsBack reports whether a provider that may be asked runs its tools itself.
func (s *Session) CallsBack() bool {
	return slices.ContainsFunc(s.targets, func(t catalog.Target) bool { return t.Provider.Kind == catalog.FastGPT })
}

// Room is the most bytes of history that leave a turn most of its size, so that a long conversation can go on.
func (s *Session) Room() int {
	return (s.workspace.TurnTokens - s.workspace.Parameters.MaxOutputTokens) / 4
}

// Used is the sum of the turn's attempts.
func (s *Session) Used() model.Usage { return s.used }

func (s *Session) address(request model.Request) model.Request {
	request.Model, request.Parameters, request.Trace, request.Turn = s.Target().Model, s.workspace.Parameters, s.caller.Trace, s.turn
	return request
}

func (s *Session) pass(text string, onText func(string)) {
	s.spoke = s.spoke || text != ""
	onText(text)
}
