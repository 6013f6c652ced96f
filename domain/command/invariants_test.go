package command_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"time"

	"pgregory.net/rapid"

	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

func checkRefusal(t *rapid.T, err error) {
	known := []error{nil, command.ErrExpired, command.ErrDigestMismatch, command.ErrPolicyChanged, command.ErrKeyReused, identity.ErrForbidden}
	_, notPending := errors.AsType[*command.NotPendingError](err)
	if !notPending && !slices.ContainsFunc(known, func(target error) bool { return errors.Is(err, target) }) {
		t.Fatalf("a refusal that no caller can map: %v", err)
	}
}

func (w *world) count(types ...string) (n int) {
	for _, e := range w.log {
		if slices.Contains(types, e.Name().Type) {
			n++
		}
	}
	return n
}

// checkEvent runs before the event joins the log.
func (w *world) checkEvent(t *rapid.T, intent command.Intent, e event.Event) {
	switch e := e.(type) {
	case *command.Confirmation:
		if !w.policy.permits || e.Digest != digest || !w.now.Before(prepare.ExpiresAt) {
			t.Fatal("confirmed without authority, with another digest or after expiry")
		}
	case *command.Claim:
		if w.claims = append(w.claims, e); len(w.claims) > 1 {
			t.Fatal("claimed twice")
		}
		if !w.policy.permits || w.count(command.TypeConfirmed) != 1 {
			t.Fatal("claimed without a confirmation and present authority")
		}
		w.checkClaimRestsOnACheck(t, intent.(command.Take))
	case *command.Release:
		if at := w.succeeded[w.command().Outcome]; !w.guards || at.IsZero() || w.now.Before(at.Add(afterSuccess)) {
			t.Fatalf("released at %v after a success at %v", w.now, at)
		}
	case *command.Link:
		w.checkLink(t, intent, e)
	case *command.Outcome:
		if e.Type == command.TypeSucceeded {
			w.succeeded[e] = w.now
		}
		if e.Type == command.TypeFailed && len(w.claims) > 0 && !w.provesFailure(intent, e.Source) {
			t.Fatalf("a write that may have been sent failed by %s on %T", e.Source, intent)
		}
	case *command.Rejection, *command.Expiry:
		if len(w.claims) > 0 {
			t.Fatalf("%s after the write may have been sent", e.Name().Type)
		}
	}
}

func (w *world) checkClaimRestsOnACheck(t *rapid.T, take command.Take) {
	_, recorded := w.log[len(w.log)-1].(*command.Checked)
	if w.checks && (!recorded || take.Check == nil || take.Check.Report.Status != accepted.Status) {
		t.Fatalf("claimed on the check %+v", take.Check)
	}
}

func (w *world) checkLink(t *rapid.T, intent command.Intent, e *command.Link) {
	c := w.command()
	proper := map[string]bool{
		command.TypeUndoPrepared: c.State == command.Succeeded,
		command.TypeUndone:       intent == command.FollowUndo{Undo: e.Undo, Succeeded: true} && !c.Undone(),
		command.TypeUndoDisputed: intent == command.FollowUndo{Undo: c.UndoneBy},
	}
	if !proper[e.Type] {
		t.Fatalf("%+v led to %s in %s", intent, e.Type, c.State)
	}
}

// checkReleaseIsTimely runs after a decision, which must have let go of a success that is old enough.
func (w *world) checkReleaseIsTimely(t *rapid.T) {
	if c := w.command(); c.State == command.Succeeded && c.Excludes() && !w.now.Before(w.succeeded[c.Outcome].Add(afterSuccess)) {
		t.Fatal("a success outlasted afterSuccess")
	}
}

func (w *world) provesFailure(intent command.Intent, source command.Source) bool {
	switch intent := intent.(type) {
	case command.Record:
		return source == command.ByWorker && (w.report.Delivery == toolcall.NotSent || w.report.Status == refused.Status)
	case command.Settle:
		absent := intent.Outcome.Verdict == toolcall.Absent && intent.Asked.After(w.claims[0].Due.Add(absentAfter))
		return source == command.ByStatus && (absent || intent.Outcome.Verdict == toolcall.Failed)
	case command.Resolve:
		return source == command.ByOperator && !intent.Succeeded
	default:
		return false
	}
}

func (w *world) checkSuccessIsHeard(t *rapid.T, intent command.Intent) {
	if report, ok := intent.(command.Record); ok && report.Outcome.Verdict == toolcall.Succeeded && !w.command().Reported {
		t.Fatalf("a worker's success was dropped in %s", w.command().State)
	}
}

func (w *world) checkLog(t *rapid.T) {
	if w.count(command.TypeConfirmed, command.TypeRejected, command.TypeExpired) > 1 {
		t.Fatal("confirm, reject and expiry had more than one winner")
	}
	var open, guarded, undone bool
	for _, e := range w.log {
		switch e.Name().Type {
		case command.TypeConfirmed, command.TypeDoubted, command.TypeDisputed:
			open, guarded = true, false
		case command.TypeSucceeded:
			open, guarded = false, w.guards
		case command.TypeFailed, command.TypeReleased:
			open, guarded = false, false
		case command.TypeUndone, command.TypeUndoDisputed:
			undone = e.Name().Type == command.TypeUndone
		}
	}
	if c := w.command(); c.Excludes() != (open || guarded && !undone) {
		t.Fatalf("in %s, Excludes() = %t", c.State, c.Excludes())
	}
}

// checkStorage also holds each header to the folded state, since views read only headers.
func checkStorage(t *rapid.T, log []event.Event) {
	whole, erased, shown, due := command.New(origin), command.New(origin), "", time.Time{}
	for _, e := range log {
		meta, content, err := event.Encode(e)
		if err != nil || bytes.Contains(meta, []byte(private)) {
			t.Fatalf("%s is stored in clear as %s, %v", e.Name().Type, meta, err)
		}
		decoded, err := command.Events.Decode(e.Name(), meta, content)
		if err != nil || !reflect.DeepEqual(decoded, e) {
			t.Fatalf("stored %+v, read %+v, %v", e, decoded, err)
		}
		bare, err := command.Events.Decode(e.Name(), meta, nil)
		if err != nil {
			t.Fatalf("%s does not open once erased: %v", e.Name().Type, err)
		}
		var header event.Header
		if err := json.Unmarshal(meta, &header); err != nil {
			t.Fatal(err)
		}
		if header.State != "" {
			shown, due = header.State, header.Due
		}
		whole, erased = whole.Evolve(decoded), erased.Evolve(bare)
		if whole.State == command.Succeeded && whole.Excludes() && due.IsZero() {
			t.Fatalf("after %s, no sweep would come to release the success", e.Name().Type)
		}
		if erased.State != whole.State || shown != string(whole.State) {
			t.Fatalf("the state is %s, but %s once erased and %s in headers", whole.State, erased.State, shown)
		}
	}
}
