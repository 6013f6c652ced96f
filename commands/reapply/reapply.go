// Package reapply brings back from the facts what a restore has lost, as far as safety needs it: revocations, legal
// holds, erasures, and the commands whose keys could otherwise be used again. Each event keeps its own time, by
// which it is known, so that applying the same facts twice changes nothing.
package reapply

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/eventstore"
)

// Report counts what was applied.
type Report struct {
	// Access counts revocations and reinstatements, and Holds the legal holds placed or lifted.
	Access, Holds, Erasures, Commands int
	// Refused are the subjects that a legal hold kept from being erased again.
	Refused []uuid.UUID
	// Foreign counts the facts of other installations.
	Foreign int
	// RestoredTo is the last position that the latest restore kept. Unseen counts those between it and the furthest
	// fact that no fact was given for.
	RestoredTo, Unseen int64
}

// Run takes facts in the order in which they were published. It holds in memory the facts of custody, and those of
// commands that have not ended yet.
type Run struct {
	journal      *journal.Journal
	installation string
	// safe is the position up to which no restore has lost anything.
	safe, furthest int64
	own            int
	report         Report
	custody        []lostEvent
	commands       *commands
}

// lostEvent is a fact, decoded.
type lostEvent struct {
	eventstore.Envelope
	event event.Event
}

// Begin refuses a log that has never gone back.
func Begin(ctx context.Context, j *journal.Journal) (*Run, error) {
	setbacks, err := j.Store.Setbacks(ctx)
	if err != nil || len(setbacks) == 0 {
		return nil, cmp.Or(err, errors.New("this database has never been restored, so it has lost nothing; after a disk snapshot, run countersign restored first"))
	}
	r := &Run{journal: j, installation: j.Store.Installation(), safe: math.MaxInt64, commands: newCommands(j)}
	for _, setback := range setbacks {
		r.safe, r.furthest, r.report.RestoredTo = min(r.safe, setback.To), setback.To, setback.To
	}
	return r, nil
}

// Take notes one fact, and may apply some.
func (r *Run) Take(ctx context.Context, fact contracts.Fact) error {
	e, err := envelopeOf(fact)
	if err != nil {
		return err
	}
	if fact.Installation != r.installation {
		r.report.Foreign++
		return nil
	}
	if r.own++; e.Position > r.furthest {
		r.report.Unseen, r.furthest = r.report.Unseen+e.Position-r.furthest-1, e.Position
	}
	kind, _, _ := strings.Cut(e.Type, ".")
	codec, wanted := codecs[kind]
	if !wanted || e.Position <= r.safe {
		return nil
	}
	lost := lostEvent{Envelope: e}
	if lost.event, err = codec.Decode(event.Name{Type: e.Type, Schema: e.Schema}, e.Meta, nil); err != nil {
		return err
	}
	if kind == command.Kind {
		return r.commands.take(ctx, lost)
	}
	r.custody = append(r.custody, lost)
	return nil
}

func envelopeOf(fact contracts.Fact) (eventstore.Envelope, error) {
	stream, badStream := uuid.Parse(fact.Stream)
	subject, badSubject := uuid.Parse(cmp.Or(fact.SubjectRef, uuid.Nil.String()))
	e := eventstore.Envelope{
		Position: fact.Position, Stream: stream, Version: fact.Version, Type: fact.Type, Schema: fact.Schema, At: fact.At.UTC(),
		Tenant: fact.Tenant, Trace: event.ParseTrace(fact.TraceID), Subject: subject, Meta: fact.Details,
	}
	if badStream != nil || badSubject != nil || fact.Installation == "" || e.Type == "" || e.Position < 1 || e.Version < 1 || e.At.IsZero() {
		return e, errors.New("this is not a whole fact")
	}
	return e, nil
}

// Finish applies the rest.
func (r *Run) Finish(ctx context.Context) (Report, error) {
	if r.own == 0 {
		return r.report, errors.New("there is no fact of this installation, " + r.installation)
	}
	if err := r.commands.flush(ctx, true); err != nil {
		return r.report, err
	}
	r.report.Commands = int(r.commands.recovered.Load())
	slices.SortStableFunc(r.custody, func(a, b lostEvent) int { return a.At.Compare(b.At) })
	err := newKeeper(r.journal, &r.report).applyAll(ctx, r.custody)
	return r.report, err
}
