//go:build chaos

package chaos

import (
	"math/rand/v2"
	"strings"
	"syscall"
	"time"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/commands/sabotage"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/command"
)

func (r *rig) newUser(name string, node int) *client {
	c := r.signIn(name, node, rand.New(rand.NewPCG(r.seed, rand.Uint64())))
	if c == nil {
		r.t.Fatal("no node minted a token")
	}
	return c
}

// awaitEvent returns the command's events once they include one of the kind.
func (r *rig) awaitEvent(id, kind string) stream {
	r.t.Helper()
	harness.Eventually(r.t, "the log has "+kind, func() bool {
		time.Sleep(100 * time.Millisecond)
		return r.readLog().streams[id].find(kind) != nil
	})
	return r.log.streams[id]
}

// expect compares a command's events, each without its prefix, and the number of its writes.
func (r *rig) expect(id, events string, writes int) {
	r.t.Helper()
	var kinds []string
	for _, e := range r.log.streams[id] {
		kinds = append(kinds, strings.TrimPrefix(e.kind, command.Kind+"."))
	}
	if got, sent := strings.Join(kinds, " "), len(r.downstream.arrivals(id)); got != events || sent != writes {
		r.t.Errorf("got %q and %d writes, want %q and %d", got, sent, events, writes)
	}
}

// prepareHere and confirmHere ask one node once. Each command has a key of its own.
func (c *client) prepareHere(tool string, o order) contracts.Command {
	request := contracts.PrepareRequest{Tool: tool, Arguments: o.json()}
	prepared := harness.Must(c.at(c.node, c.token).Prepare(c.t.Context(), c.newOrder().Ref, request))(c.t)
	c.told.state(prepared.CommandID, prepared.State)
	c.told.consent(c.user, tool, o.Ref)
	return prepared
}

func (c *client) confirmHere(prepared contracts.Command) (contracts.Command, error) {
	return c.at(c.node, c.token).Confirm(c.t.Context(), prepared.CommandID, prepared.CommandID, contracts.ConfirmRequest{Digest: prepared.Digest})
}

// trap confirms a new command, and returns once it has made its node signal itself at the point.
func (c *client) trap(tool string, o order, point sabotage.Point, blow syscall.Signal) contracts.Command {
	n, prepared, caller := c.nodes[c.node%len(c.nodes)], c.prepareHere(tool, o), *c
	n.arm(point, blow)
	go func() { _, _ = caller.confirmHere(prepared) }()
	harness.Eventually(c.t, "the command has reached "+string(point), n.sprung)
	return prepared
}

// patient is a plan in which only a fault can put a write in doubt, however busy the machine.
func patient() plan {
	p := gentle()
	p.errands, p.fates, p.timeout = []errand{holding, booking, queueing, repeating}, []fate{accepted, accepted, slow}, 30*time.Second
	return p
}

// expectAllSucceeded requires one write, and no doubt on the way, for each command that was confirmed.
func (r *rig) expectAllSucceeded() {
	r.t.Helper()
	e := r.gather()
	r.verify(e)
	for id, s := range e.log.commands() {
		if s.find(command.TypeConfirmed) != nil && (s.state() != contracts.StateSucceeded || s.find(command.TypeDoubted) != nil || len(e.ledger[id]) != 1) {
			r.expect(id, "a success with no doubt", 1)
		}
	}
}
