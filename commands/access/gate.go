// Package access decides who may act: it authenticates callers, holds the catalog and the revocations in
// force, and records what it refuses.
package access

import (
	"cmp"
	"context"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/google/uuid"
	"golang.org/x/time/rate"

	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/limit"
	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/commands/sabotage"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/audit"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/publication"
	"github.com/countersign-engine/countersign/domain/visit"
	"github.com/countersign-engine/countersign/eventstore/cache"
	"github.com/countersign-engine/countersign/projections"
)

// Gate stands before every use case.
type Gate struct {
	journal *journal.Journal
	env     catalog.Env
	nonces  Nonces
	issuers Issuers
	grants  *journal.Repository[identity.Grants]
	places  *journal.Repository[visit.Place]
	tokens  cache.Cache[string, session]

	limiter  limit.Limiter
	refusals cache.Cache[offender, *rate.Limiter]

	catalogStream uuid.UUID
	catalogs      *journal.Repository[publication.History]
	compiled      atomic.Pointer[compiled]
	compiling     sync.Mutex
	// texts holds catalogs as YAML, by their published form.
	texts cache.Cache[string, string]
}

// NewGate returns a gate that expands catalogs with env.
func NewGate(j *journal.Journal, env catalog.Env, nonces Nonces, issuers Issuers) *Gate {
	return &Gate{
		journal: j, env: env, nonces: nonces, issuers: issuers, catalogStream: projections.CatalogID(j.Store),
		grants: NewGrants(j),
		catalogs: journal.NewRepository(j, journal.Kind[publication.History]{
			Codec: publication.Events, Evolve: publication.History.Evolve, Bare: true,
		}),
		places:   journal.NewRepository(j, journal.Kind[visit.Place]{Codec: visit.Events, Evolve: visit.Place.Evolve, Bare: true, LastOnly: true}),
		texts:    newTexts(),
		refusals: cache.New(cache.Options[offender, *rate.Limiter]{Size: trackedOffenders}),
		tokens: cache.New(cache.Options[string, session]{
			Size: cachedTokenBytes, Weigh: func(token string, _ session) int { return len(token) },
		}),
	}
}

// Caller is an authenticated principal making one request.
type Caller struct {
	*identity.Principal
	Trace uuid.UUID
	// Channel is the interface that the request came through.
	Channel string
	// Words are what the user said, if the request stands for that.
	Words string
	// RequestID marks the events of one call, where the channel names its calls.
	RequestID uuid.UUID
	// ToolVersion, if set, is the only definition of a tool that the request may run.
	ToolVersion string
}

// Tool returns the named tool if the caller may use it, and it is the version that the caller expects.
func (c Caller) Tool(authority identity.Authority, name string) (*catalog.Tool, error) {
	tool, err := authority.Tool(c.Principal, name)
	if err == nil && c.ToolVersion != "" && c.ToolVersion != tool.Digest {
		return nil, contracts.NewProblem(contracts.CodePolicyChanged, "this is not the tool's present version; describe it again")
	}
	return tool, err
}

// Origin places an event in the caller's tenant and trace, under the key of the caller's subject.
func (c Caller) Origin() event.Origin {
	return event.Origin{Tenant: c.Tenant, Trace: c.Trace, Subject: c.SubjectRef, Gathered: c.Issued}
}

// Attempt is what a caller is trying to do, as the record of a refusal would describe it.
type Attempt struct {
	Caller
	Operation string
	Need      identity.Need
	Command   uuid.UUID
	Tool      string
	// Underway marks a step of something that was admitted earlier. It waits where a new request would be turned away.
	Underway bool
}

// Act is journal.Do for a caller who must have attempt.Need. A refusal is recorded in the attempt's trace,
// which decide may change, and is returned as a *contracts.Problem.
func (g *Gate) Act(ctx context.Context, attempt *Attempt, decide func(*journal.Unit, identity.Authority) error) error {
	leave, err := g.awaitTurn(ctx, attempt)
	if err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	defer leave()
	return g.journal.Do(ctx, func(u *journal.Unit) error {
		authority, err := g.admit(ctx, u, attempt.Principal, attempt.Need)
		if err == nil {
			err = decide(u, authority)
		}
		if err == nil {
			return nil
		}
		return g.refuse(u, attempt, err)
	})
}

func (g *Gate) admit(ctx context.Context, u *journal.Unit, p *identity.Principal, need identity.Need) (authority identity.Authority, err error) {
	if visiting, err := g.Visiting(ctx, u, p); err != nil || !visiting {
		return authority, cmp.Or(err, identity.ErrUnauthenticated)
	}
	if authority, err = g.Authority(ctx, u, p.Tenant); err != nil {
		return authority, err
	}
	return authority, authority.Authorize(p, need)
}

// Deny answers an attempt on somebody else's stream as if that did not exist, and tells the stream's own tenant.
func (a *Attempt) Deny(u *journal.Unit, target event.Origin) error {
	if target.Tenant == "" {
		return identity.ErrNotYours
	}
	record := &audit.Trespassed{Operation: a.Operation, Target: target.ID}
	if target.ID == a.Command {
		record.Command, record.Target = target.ID, uuid.Nil
	}
	if target.Tenant == a.Tenant {
		record.By = a.Actor
	}
	u.Note(target, record)
	return identity.ErrNotYours
}

func (g *Gate) refuse(u *journal.Unit, a *Attempt, err error) error {
	p := *problem.Of(err)
	if p.Status >= http.StatusInternalServerError || p.Code == contracts.CodeUnauthenticated {
		return err
	}
	record := &audit.Refused{
		Operation: a.Operation, Code: string(p.Code), Command: a.Command, By: a.Actor, Security: p.Status == http.StatusForbidden,
		RequestID: a.RequestID, Content: audit.Refusal{Person: a.Person, Detail: p.Detail},
	}
	if problem.Name("tool", a.Tool) == nil {
		record.Content.Tool = a.Tool
	}
	u.Note(a.Origin(), record)
	u.Then(func() { g.countRefusal(a.Principal) })
	p.TraceID = event.TraceText(a.Trace)
	return &p
}

// Authority returns what decides a tenant's acts, and makes the unit depend on its staying so.
func (g *Gate) Authority(ctx context.Context, u *journal.Unit, tenant string) (identity.Authority, error) {
	inForce, version, err := g.Catalog(ctx, u)
	if err != nil {
		return identity.Authority{}, err
	}
	grants, err := g.loadGrants(ctx, u, tenant)
	if sabotage.Off(sabotage.Revocation) {
		grants.State = identity.Grants{}
	}
	return identity.Authority{Catalog: inForce, CatalogVersion: version, Grants: grants.State}, err
}

// Ref returns the keyed reference that stands for a user or a subject wherever ids are kept in clear.
func (g *Gate) Ref(tenant, person string) uuid.UUID {
	return g.journal.Store.DeriveID("person", tenant, person)
}
