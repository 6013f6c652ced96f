package command_test

import (
	"bytes"
	"errors"
	"reflect"
	"slices"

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
	case *command.Outcome:
		if e.Type == command.TypeFailed && len(w.claims) > 0 && !w.provesFailure(intent, e.Source) {
			t.Fatalf("a write that may have been sent failed by %s on %T", e.Source, intent)
		}
	case *command.Rejection, *command.Expiry:
		if len(w.claims) > 0 {
			t.Fatalf("%s after the write may have been sent", e.Name().Type)
		}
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
	held := false
	for _, e := range w.log {
		switch e.Name().Type {
		case command.TypeConfirmed, command.TypeDoubted, command.TypeDisputed:
			held = true
		case command.TypeSucceeded, command.TypeFailed:
			held = false
		}
	}
	if c := w.command(); c.Excludes() != held {
		t.Fatalf("in %s, Excludes() = %t", c.State, c.Excludes())
	}
}

// checkStorage also holds each header to the folded state, since views read only headers.
func checkStorage(t *rapid.T, log []event.Event) {
	whole, erased, shown := command.New(origin), command.New(origin), ""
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
		if header := reflect.ValueOf(e).Elem().FieldByName("Header").Interface().(event.Header); header.State != "" {
			shown = header.State
		}
		whole, erased = whole.Evolve(decoded), erased.Evolve(bare)
		if erased.State != whole.State || shown != string(whole.State) {
			t.Fatalf("the state is %s, but %s once erased and %s in headers", whole.State, erased.State, shown)
		}
	}
}
