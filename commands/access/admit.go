package access

import (
	"context"
	"time"

	"github.com/google/uuid"
	"golang.org/x/time/rate"

	"github.com/countersign-engine/countersign/commands/limit"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/identity"
)

const (
	// BytesPerPlace makes a large request count as many, so that a tenant's share also bounds its memory.
	BytesPerPlace = 16 << 10
	// deciding is how many of one tenant's decisions reach the database at once. The rest wait here, and so
	// another tenant's decision has at most these ahead of it.
	deciding      = 256
	decideWithin  = 3 * time.Second
	refusalsEach  = 50
	refusalsBurst = 1000
	// trackedOffenders bounds the principals whose refusals are counted.
	trackedOffenders = 50_000
)

var errTooManyRefusals = contracts.NewProblem(contracts.CodeRateLimited, "too many of this caller's requests have been refused; slow down")

// offender is whose refusals are counted together.
type offender struct {
	tenant, client string
	user           uuid.UUID
}

// Admit takes a request's share of what its tenant may have in flight on this node. It asks nothing of the database
// and records nothing, so a flood is turned away cheaply. Operators have a share apart, with which to stop one.
func (g *Gate) Admit(p *identity.Principal, size int64) (leave func(), err error) {
	if refusals, counted := g.refusals.GetIfPresent(offender{p.Tenant, p.Client, p.UserRef}); counted && refusals.Tokens() < 1 {
		return nil, errTooManyRefusals
	}
	lane := limit.Lane{Work: "request", Tenant: p.Tenant, Size: catalog.DefaultRequests}
	if p.Claims(catalog.ScopeOperate) || p.Claims(catalog.ScopeAdmin) {
		lane.Work = "operate"
	}
	if known := g.compiled.Load(); known != nil && known.catalog != nil {
		lane.Size = known.catalog.Requests(p.Tenant)
	}
	return g.take(lane, size)
}

// AdmitUnproved is Admit for a body that must be read before its sender is known. Those who claim to be no client
// of the catalog share one lane.
func (g *Gate) AdmitUnproved(tenant, claimed string, size int64) (leave func(), err error) {
	lane := limit.Lane{Work: "unproved", Size: catalog.DefaultRequests}
	if known := g.compiled.Load(); known != nil && known.catalog != nil {
		if client, ok := known.catalog.Client(tenant, claimed); ok {
			lane.Tenant, lane.Name = client.Tenant, client.ID
		}
	}
	return g.take(lane, size)
}

// take counts a size below 0, which is unknown, as the largest.
func (g *Gate) take(lane limit.Lane, size int64) (leave func(), err error) {
	if size < 0 || size > contracts.MaxRequestBytes {
		size = contracts.MaxRequestBytes
	}
	leave, free := g.limiter.TryMany(lane, 1+int(size/BytesPerPlace))
	if !free {
		return nil, limit.ErrBusy
	}
	return leave, nil
}

// countRefusal is what bounds the log's growth under a flood of bad requests, since each refusal is recorded.
func (g *Gate) countRefusal(p *identity.Principal) {
	g.refusals.Obtain(offender{p.Tenant, p.Client, p.UserRef}, func() *rate.Limiter { return rate.NewLimiter(refusalsEach, refusalsBurst) }).Reserve()
}

func (g *Gate) awaitTurn(ctx context.Context, attempt *Attempt) (leave func(), err error) {
	patience := decideWithin
	if attempt.Underway {
		patience = time.Minute
	}
	return g.limiter.WaitFor(ctx, limit.Lane{Work: "decide", Tenant: attempt.Tenant, Size: deciding}, patience)
}
