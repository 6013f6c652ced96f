package simulation

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/identity"
)

const (
	timeout      = 2 * time.Second
	absentAfter  = time.Second
	afterSuccess = 15 * time.Second
	digest       = "the-digest"
)

var (
	user = &identity.Principal{
		Tenant: "mercy", SubjectRef: uuid.UUID{1}, Scopes: []catalog.Scope{catalog.ScopeCommands},
		Actor: identity.Actor{Client: "kiosk", UserRef: uuid.UUID{2}}, Person: identity.Person{User: "user", Subject: "subject"},
	}
	// catalogs differ in whether the answer "absent" can settle a doubt.
	catalogs = map[bool]*catalog.Catalog{true: compile(fmt.Sprint(", absentAfter: ", absentAfter)), false: compile("")}
)

func compile(absence string) *catalog.Catalog {
	const source = `
clients: [{id: kiosk, tenant: mercy, secret: a-secret-for-tests, scopes: [commands], tools: [hold, release, book, cancel, pay]}]
tools:
  - {name: hold, risk: L1, %[1]s, %[2]s, undo: {tool: release}}
  - {name: release, risk: L1, %[1]s, %[2]s}
  - {name: book, risk: L2, confirmWithin: 20s, %[1]s, %[2]s, undo: {tool: cancel}, exclusive: {afterSuccess: %[3]v}}
  - {name: cancel, risk: L2, confirmWithin: 20s, %[1]s, %[2]s}
  - {name: pay, risk: L2, confirmWithin: 20s, %[1]s, check: {http: {url: "https://his.example/check"}}}
`
	call := fmt.Sprintf(`tenant: mercy, startWithin: 10s, call: {http: {url: "https://his.example/write", timeout: %v}}`, timeout)
	status := fmt.Sprintf(`status: {http: {url: "https://his.example/{commandId}"}, every: 2s%s}`, absence)
	compiled, err := catalog.Parse(fmt.Appendf(nil, source, call, status, afterSuccess), nil)
	if err != nil {
		panic(err)
	}
	return compiled
}

func (w *world) tool(name string) *catalog.Tool {
	tool, _ := w.catalog.Tool(user.Tenant, name)
	return tool
}

// An order is a write that somebody wants. Those with the same tool and thing are equivalent.
type order struct {
	tool          string
	thing         uint32
	undoes, board uuid.UUID
}

func (o order) key() uuid.UUID {
	key := uuid.UUID{byte(o.thing >> 8), byte(o.thing)}
	copy(key[2:], o.tool)
	return key
}

func (w *world) newCommand(o order) *stream {
	s := open(w, command.Kind, command.New, command.Command.Evolve)
	s.order = o
	return s
}

func (u *unit) authority() identity.Authority {
	return identity.Authority{Catalog: u.catalog, CatalogVersion: 1, Grants: load[identity.Grants](u, u.grants)}
}

// decide stands in for the ledger of commands/write. It reports whether the intents were accepted.
func (u *unit) decide(s *stream, intents ...command.Intent) (command.Command, bool) {
	before := load[command.Command](u, s)
	events, refusal := command.Decide(before, u.at, intents...)
	after := before.Evolve(events...)
	if before.Confirmation == nil && after.Confirmation != nil && !u.requireAlone(after) {
		return before, false
	}
	if succeeded := after.State == command.Succeeded; succeeded != (before.State == command.Succeeded) && s.undoes != uuid.Nil {
		u.decide(u.stream(s.undoes), command.FollowUndo{Undo: s.id, Succeeded: succeeded})
	}
	u.append(s, events...)
	return after, refusal == nil
}

func (u *unit) requireAlone(c command.Command) bool {
	if undoes := c.Preparation.Undoes; undoes != uuid.Nil && load[command.Command](u, u.stream(undoes)).Undone() {
		return false
	}
	taken := func(key uuid.UUID) bool {
		return u.refused && u.held(key) || u.planted != noUnitExclusions && slices.Contains(u.free, key)
	}
	if slices.ContainsFunc(c.Preparation.Exclusions, taken) {
		return false
	}
	u.free = append(u.free, c.Preparation.Exclusions...)
	return true
}

// prepare sets an L1 going, and shows an L2 to its user. A repeat meets the first request's stream.
func (u *unit) prepare(s *stream) bool {
	authority := u.authority()
	tool, err := authority.Tool(user, s.tool)
	if err != nil {
		return false
	}
	var intents []command.Intent
	if load[command.Command](u, s).State == command.None {
		intents = append(intents, command.Prepare{ExpiresAt: u.at.Add(cmp.Or(tool.ConfirmWithin, time.Minute)), Preparation: command.Preparation{
			Tool: tool.Name, Risk: tool.Risk, ToolDigest: tool.Digest, CallDigest: tool.CallDigest, Digest: digest,
			Exclusions: []uuid.UUID{s.key()}, AfterSuccessMs: tool.Exclusive.AfterSuccess.Milliseconds(),
			Undoes: s.undoes, Board: s.board, By: user.Actor, Content: command.Proposal{Person: user.Person, Arguments: []byte("{}")},
		}})
		if tool.Risk == catalog.L1 {
			intents = append(intents, command.Confirm{Digest: digest, By: user, Authority: authority})
		}
	}
	c, ok := u.decide(s, intents...)
	if c.State == command.Confirmed {
		u.then(func() { u.offer(s) })
	}
	if c.State == command.Prepared {
		u.then(func() { u.consider(s) })
	}
	return ok
}

// undo returns the command that reverses a success: an earlier one that may take effect, or else fresh, or nil.
func (u *unit) undo(original, fresh *stream) *stream {
	c := load[command.Command](u, original)
	if id := cmp.Or(c.UndoneBy, c.Undo); id != uuid.Nil {
		if earlier, _ := u.decide(u.stream(id)); !earlier.State.Void() {
			return u.stream(id)
		}
	}
	if c.State != command.Succeeded || load[command.Command](u, fresh).State != command.None || !u.prepare(fresh) {
		return nil
	}
	u.decide(original, command.LinkUndo{Undo: fresh.id})
	return fresh
}

func (w *world) newUndo(original *stream) *stream {
	return w.newCommand(order{tool: w.tool(original.tool).Undo.Tool.Name, thing: original.number(), undoes: original.id, board: original.board})
}

func (n *node) update(s *stream, intents ...command.Intent) {
	n.do(func(u *unit) { u.decide(s, intents...) }, nil)
}

// confirm claims in the same commit if the node happens to have a free worker.
func (n *node) confirm(s *stream, key, shown string) {
	j, free := n.newJob(s), n.chance(50)
	n.do(func(u *unit) {
		intents := []command.Intent{command.Confirm{Key: key, Digest: shown, By: user, Authority: u.authority()}}
		if free && load[command.Command](u, s).State == command.Prepared {
			intents = append(intents, command.Take{ClaimID: j.claim, Authority: u.authority()})
		}
		j.decide(u, func() { n.offer(s) }, intents...)
	}, j.abandon)
}
