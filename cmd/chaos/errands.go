//go:build chaos

package chaos

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

// errand is something that a user does. Its weight is its share of the load.
type errand struct {
	name   string
	weight int
	run    func(*client, order)
}

var (
	holding    = errand{"L1 command", 25, (*client).hold}
	booking    = errand{"L2 command", 40, through("book")}
	queueing   = errand{"L2 command through the queue", 15, through("checked")}
	repeating  = errand{"command repeated on another node", 4, (*client).repeat}
	competing  = errand{"three rivals for one exclusion", 2, (*client).compete}
	walkingOff = errand{"command left to expire", 1, func(c *client, o order) { c.prepare("book", o) }}
	revoking   = errand{"confirmation racing a revocation", 1, (*client).raceRevocation}
	talking    = errand{"booking in three turns", 2, (*client).talk}

	everyErrand = []errand{
		holding, booking, queueing, repeating, competing, walkingOff, revoking, talking,
		{"L2 command with no status call", 4, through("blind")},
		{"rejection", 4, (*client).reject},
		{"MCP write", 2, (*client).invoke},
	}
)

// underLoad runs the clients for as long as act takes, and until each has finished its errand.
func (r *rig) underLoad(act func()) {
	var (
		clients sync.WaitGroup
		over    atomic.Bool
	)
	defer clients.Wait()
	defer over.Store(true)
	errands := byWeight(r.errands, func(e errand) int { return e.weight })
	for i := range r.clients {
		clients.Go(func() {
			c := r.signIn(fmt.Sprint("user-", i), i, rand.New(rand.NewPCG(r.seed, uint64(i))))
			for ; c != nil && !over.Load(); time.Sleep(r.pause) {
				e := errands[c.IntN(len(errands))]
				r.told.count(e.name)
				// Going home first keeps all the clients from piling up on one frozen node.
				c.node = i
				e.run(c, c.newOrder())
			}
		})
	}
	act()
}

func byWeight[T any](items []T, weight func(T) int) (deck []T) {
	for _, item := range items {
		deck = append(deck, slices.Repeat([]T{item}, weight(item))...)
	}
	return deck
}

// reach waits until clients know of that many commands, or have stopped hearing of any.
func (r *rig) reach(commands int) {
	for last, moved := 0, time.Now(); time.Since(moved) < harness.Patience; time.Sleep(20 * time.Millisecond) {
		known := r.told.commands()
		if known >= commands {
			return
		}
		if known > last {
			last, moved = known, time.Now()
		}
	}
	r.t.Fatal("the load has stalled")
}

// advance waits for that many more commands.
func (r *rig) advance(commands int) { r.reach(r.told.commands() + commands) }

func through(tool string) func(*client, order) {
	return func(c *client, o order) { c.book(tool, o) }
}

func (c *client) hold(o order) {
	c.told.consent(c.user, "hold", o.Ref)
	c.prepare("hold", o)
}

func (c *client) repeat(o order) {
	for range 2 {
		c.book("book", o)
		c.node++
	}
}

// reject then tries to confirm after all, which must not count as consent.
func (c *client) reject(o order) {
	prepared, ok := c.prepare("book", o)
	if ok {
		_, ok = c.hear(prepared.CommandID, func(ctx context.Context, api contracts.Client) (contracts.Command, error) {
			return api.Reject(ctx, prepared.CommandID, contracts.RejectRequest{})
		})
	}
	if c.node++; ok {
		c.hear(prepared.CommandID, func(ctx context.Context, api contracts.Client) (contracts.Command, error) {
			return api.Confirm(ctx, prepared.CommandID, o.Ref, contracts.ConfirmRequest{Digest: prepared.Digest}, briefly)
		})
	}
}

func (c *client) compete(first order) {
	var rivals sync.WaitGroup
	for i := range 3 {
		rival, o := *c, c.newOrder()
		rival.node, rival.Rand, o.Seat = c.node+i, rand.New(rand.NewPCG(c.Uint64(), 0)), first.Ref
		rivals.Go(func() { rival.book("seat", o) })
	}
	rivals.Wait()
}

// raceRevocation revokes a new user on one node while their command waits for its check on another.
func (c *client) raceRevocation(o order) {
	visitor := c.signIn(o.Ref, c.node, c.Rand)
	if o.Fate = slow; visitor == nil {
		return
	}
	prepared, ok := visitor.prepare("checked", o)
	if !ok {
		return
	}
	var confirming sync.WaitGroup
	defer confirming.Wait()
	confirming.Go(func() { visitor.confirm(prepared, o, contracts.WaitFor(0)) })
	c.node++
	time.Sleep(time.Duration(c.IntN(400)) * time.Millisecond)
	if revocation, err := ask(c, func(ctx context.Context, api contracts.Client) (contracts.Revocation, error) {
		return api.As(operatorSecret).Revoke(ctx, contracts.RevocationRequest{User: visitor.user})
	}); err == nil {
		c.told.created(revocation.RevocationID)
	}
}
