package simulation

import (
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/task"
	"github.com/countersign-engine/countersign/domain/turn"
	"github.com/countersign-engine/countersign/domain/usage"
)

// tolerance is the lease's grace, and absentAfter. By that much a node's clock may be ahead of the downstream's.
const tolerance = 2*time.Second + absentAfter

type promise string

// The promises that hold whatever the clocks say.
const (
	writtenOnce    promise = "a command is written at most once"
	authorised     promise = "no write is made without consent and authority"
	successLanded  promise = "every success is in the ledger"
	confirmedAlone promise = "no command is confirmed while an equivalent is running or in doubt"
	holdKept       promise = "no hold is given back while its booking is open, in doubt or made"
	endsOnce       promise = "a turn ends once, and nothing follows"
	settledOnce    promise = "an attempt is settled once"
	withinBudget   promise = "the counter is what the attempts used, and within the budget"
	comesToRest    promise = "everything settles, or waits for an operator"
	noPanic        promise = "nothing panics"
)

// The promises that need clocks within the tolerance, if the answer "absent" is trusted.
const (
	failureAbsent promise = "no failure is in the ledger"
	landsAlone    promise = "of two equivalents that land, one was known to have succeeded before the other was confirmed"
	guardLasts    promise = "a success blocks its equivalents for afterSuccess less the skew, unless it is undone"
	undoneOnce    promise = "a write is undone at most once"
	holdOrBooking promise = "a hold's booking and its release do not both land"
)

var clockBound = []promise{failureAbsent, landsAlone, guardLasts, undoneOnce, holdOrBooking}

// facts are what the witness knows of a stream, apart from its aggregate. A zero time means never.
type facts struct {
	order
	// hold is the one that a booking rests on.
	hold                                uuid.UUID
	consented, permitted, failed, ended bool
	confirmedAt, succeededAt, landedAt  time.Duration
}

func (f *facts) landed() bool { return f.landedAt > 0 }

// witness sees the true time, every commit and the ledger.
type witness struct {
	broken  []promise
	seen    []string
	revoked bool
	used    int
}

func (w *world) expect(holds bool, p promise, format string, args ...any) {
	if !holds && !slices.Contains(w.broken, p) {
		w.broken = append(w.broken, p)
		w.say("BROKEN", "%s: %s", p, fmt.Sprintf(format, args...))
	}
}

// unexcused returns the broken promises that the run's clocks do not account for.
func (w *world) unexcused() []promise {
	return slices.DeleteFunc(slices.Clone(w.broken), func(p promise) bool {
		return w.trustsAbsent && w.skew > tolerance && slices.Contains(clockBound, p)
	})
}

// observe runs before the event joins its stream.
func (u *unit) observe(s *stream, e event.Event) {
	if u.seen = append(u.seen, e.Name().Type); u.narrated {
		u.say(u.name, "commits to %v: %s%s", s, e.Name().Type, u.detail(s, e))
	}
	switch e := e.(type) {
	case *identity.Revoked, *identity.Reinstated:
		_, u.revoked = e.(*identity.Revoked)
	case *command.Preparation:
		u.checkHoldIsFree(s)
	case *command.Confirmation:
		u.checkConfirmation(s)
	case *command.Claim:
		s.permitted = s.confirmedAt > 0 && !u.revoked
	case *command.Outcome:
		u.checkOutcome(s, e)
	case *turn.Frame:
		u.expect(!s.ended, endsOnce, "%v has ended", s)
		s.ended = s.ended || e.Type != turn.TypeDelta
	case *usage.Reserved:
		u.expect(u.spent <= budget, withinBudget, "%d tokens are set aside", u.spent)
	case *usage.Called:
		u.expect(!s.ended, settledOnce, "%v is settled", s)
		s.ended, u.used = true, u.used+e.Usage.Total()
	}
}

func (w *world) detail(s *stream, e event.Event) string {
	switch e := e.(type) {
	case *command.Preparation:
		return fmt.Sprintf(" (%s %d)", s.tool, s.thing)
	case *command.Outcome:
		return fmt.Sprintf(" by %s %s", e.Source, e.Code)
	case *task.Chosen:
		return fmt.Sprintf(" (%s, slot %s)", e.Task, e.Content.Candidate.ID)
	case *task.Moved:
		return fmt.Sprintf(" (%s) %s", e.Task, e.Setback)
	}
	return ""
}

func (w *world) checkHoldIsFree(release *stream) {
	for _, booking := range w.commands {
		if booking.hold != uuid.Nil && booking.hold == release.undoes {
			state := latest[command.Command](booking).State
			w.expect(state == command.Failed || state == command.Rejected || state == command.Expired, holdKept, "%v is %s", booking, state)
		}
	}
}

func (w *world) checkConfirmation(s *stream) {
	s.confirmedAt = w.now
	w.expect(!w.revoked && (s.consented || w.tool(s.tool).Risk == catalog.L1), authorised, "%v is confirmed", s)
	for _, other := range w.commands {
		if other != s && other.key() == s.key() {
			state := latest[command.Command](other).State
			w.expect(!state.Running() && state != command.Unknown, confirmedAlone, "%v is %s", other, state)
		}
	}
}

func (w *world) checkOutcome(s *stream, e *command.Outcome) {
	w.seen = append(w.seen, string(e.Source), string(e.Code))
	switch e.Type {
	case command.TypeSucceeded:
		w.expect(s.landed(), successLanded, "%v has not landed", s)
		if s.succeededAt == 0 {
			s.succeededAt = w.now
		}
	case command.TypeFailed:
		s.failed = true
		w.expect(!s.landed(), failureAbsent, "%v has landed", s)
	}
}

// checkLanding runs before the write joins the ledger.
func (w *world) checkLanding(s *stream) {
	w.expect(!s.landed(), writtenOnce, "%v has landed before", s)
	w.expect(s.permitted, authorised, "%v was not claimed with both", s)
	w.expect(!s.failed, failureAbsent, "%v has failed", s)
	for _, earlier := range w.ledger {
		clash := s.hold != uuid.Nil && s.hold == earlier.undoes || earlier.hold != uuid.Nil && earlier.hold == s.undoes
		if w.expect(!clash, holdOrBooking, "%v has landed", earlier); earlier == s || earlier.key() != s.key() {
			continue
		}
		undone := slices.ContainsFunc(w.ledger, func(undo *stream) bool { return undo.undoes == earlier.id })
		guard := w.tool(s.tool).Exclusive.AfterSuccess
		w.expect(earlier.succeededAt > 0 && earlier.succeededAt <= s.confirmedAt, landsAlone, "%v has landed", earlier)
		w.expect(guard == 0 || undone || s.confirmedAt-earlier.landedAt >= guard-w.skew, guardLasts, "%v landed at %v", earlier, earlier.landedAt)
		w.expect(s.undoes == uuid.Nil, undoneOnce, "%v has landed", earlier)
	}
}

func (w *world) checkAtRest() {
	w.expect(len(w.agenda) == 0, comesToRest, "there is still work after %d steps", maxSteps)
	w.expect(w.spent == w.used, withinBudget, "it has %d, and they used %d", w.spent, w.used)
	for _, s := range w.streams {
		switch state := s.states[s.version()].(type) {
		case command.Command:
			w.expect(!state.State.Open() && !state.Excludes() || w.needsOperator(s), comesToRest, "%v is %s", s, state.State)
		case task.Board:
			waits := slices.ContainsFunc(state.Named(), func(id uuid.UUID) bool { return w.needsOperator(w.stream(id)) })
			w.expect(state.Settled() || waits, comesToRest, "%v has work left", s)
		case turn.Turn, usage.Attempt:
			w.expect(s.ended || s.version() == 0, comesToRest, "%v has not ended", s)
		}
	}
}
