package simulation

import (
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/turn"
)

// planUsers gives each run a few kinds of act, since a run that has every kind goes deep into none.
func (w *world) planUsers() {
	all := []func(){w.orderWrite, w.orderWrite, w.chooseSlot, w.chooseSlot, w.askUndo, w.talk, w.revoke, w.operate}
	kinds := []func(){pick(w, all[:4]...), pick(w, all...), pick(w, all...)}
	for range 4 + w.IntN(8) {
		w.after(w.upTo(storm), pick(w, kinds...))
	}
}

func (w *world) orderWrite() {
	s := w.newCommand(order{tool: pick(w, "book", "book", "pay"), thing: w.Uint32N(2)})
	w.request("a prepare", func(n *node) { n.do(func(u *unit) { u.prepare(s) }, nil) })
}

// consider is the user's answer to a summary, if any.
func (w *world) consider(s *stream) {
	w.after(w.upTo(pick(w, time.Second, time.Second, 25*time.Second)), func() {
		if w.chance(15) {
			w.request("a rejection", func(n *node) { n.update(s, command.Reject{By: user}) })
		}
		if w.chance(10) {
			w.request("a wrong digest", func(n *node) { n.confirm(s, "key", "another digest") })
			return
		}
		s.consented = true
		for range 1 + w.IntN(2) {
			key := pick(w, "key", "another key")
			w.request("a confirmation", func(n *node) { n.confirm(s, key, digest) })
		}
	})
}

func (w *world) chooseSlot() {
	name, slot := pick(w, "first", "first", "second"), w.Uint32N(3)
	w.request("a choice", func(n *node) { n.choose(name, slot) })
}

func (w *world) askUndo() {
	for _, original := range w.commands {
		if original.tool == "book" && original.landed() {
			fresh := w.newUndo(original)
			w.request("an undo", func(n *node) { n.do(func(u *unit) { u.undo(original, fresh) }, nil) })
		}
	}
}

func (w *world) talk() {
	s := open(w, turn.Kind, turn.New, turn.Turn.Evolve)
	w.request("an input", func(n *node) { n.startTurn(s) })
	if w.chance(30) {
		w.after(w.upTo(6*time.Second), func() {
			w.request("a cancellation", func(n *node) {
				n.addFrame(s, turn.Frame{Type: turn.TypeCancelled, Code: turn.CodeRequested}, func(bool) {})
			})
		})
	}
}

func (w *world) revoke() {
	change := func(e event.Event) {
		w.request("a change of grants", func(n *node) { n.do(func(u *unit) { u.append(w.grants, e) }, nil) })
	}
	target := identity.Target{UserRef: user.UserRef}
	change(&identity.Revoked{Target: target})
	w.after(w.upTo(5*time.Second), func() { change(&identity.Reinstated{Target: target}) })
}

// operate is an operator who reads the ledger, and finds a write missing only once it can no longer land.
func (w *world) operate() {
	for _, s := range w.commands {
		if c := latest[command.Command](s); c.State == command.Unknown && (s.landed() || epoch.Add(w.now).After(c.Claim.Due)) {
			finding := command.Resolve{Succeeded: s.landed(), Evidence: "the ledger", By: &identity.Principal{Actor: identity.Actor{UserRef: uuid.UUID{3}}}}
			w.request("a resolution", func(n *node) { n.update(s, finding) })
		}
	}
}
