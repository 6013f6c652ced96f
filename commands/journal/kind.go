package journal

import (
	"strings"

	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/eventstore"
)

// foldRun is how many events are applied at once. A state that is copied at each change would otherwise take
// quadratic time to load.
const foldRun = 4096

// Kind describes an aggregate whose state is T.
type Kind[T any] struct {
	// Prefix begins the type of each of its events. A stream of another kind loads as one that does not exist.
	Prefix string
	Codec  event.Codec
	// New returns the state before any event. If it is nil, that is T's zero value.
	New    func(event.Origin) T
	Evolve func(T, ...event.Event) T
	// Done, if set, reports that a state is not worth caching.
	Done func(T) bool
	// Bare folds the events without their content.
	Bare bool
	// LastOnly means that the last event alone decides the state, so a long stream costs no more to load.
	LastOnly bool
	// Lasting means that only its own events change the state, and no erasure or retention. It goes without
	// saying for a Bare kind.
	Lasting bool
}

func (k Kind[T]) weight(size int) int {
	if k.LastOnly {
		return entryOverhead
	}
	return size + entryOverhead
}

func (k Kind[T]) blank(origin event.Origin) (state T) {
	if k.New != nil {
		return k.New(origin)
	}
	return state
}

// fold brings an entry up to date from stored events.
type fold[T any] struct {
	kind  *Kind[T]
	entry Entry[T]
	// run is what the entry's state still lacks.
	run []event.Event
}

func (f *fold[T]) add(stored eventstore.Event) error {
	f.entry.Version = stored.Version
	if !strings.HasPrefix(stored.Type, f.kind.Prefix) {
		return nil
	}
	if stored.Version == 1 {
		f.entry.State = f.kind.blank(event.Origin{
			ID: stored.Stream, Tenant: stored.Tenant, Trace: stored.Trace, Subject: stored.Subject, At: stored.At.UTC(),
		})
	}
	e, err := f.kind.Codec.Decode(event.Name{Type: stored.Type, Schema: stored.Schema}, stored.Meta, stored.Content)
	if err != nil {
		return err
	}
	f.entry.Size += len(stored.Meta) + len(stored.Content)
	if f.run = append(f.run, e); len(f.run) == foldRun {
		f.result()
	}
	return nil
}

func (f *fold[T]) result() Entry[T] {
	if len(f.run) > 0 {
		f.entry.State, f.run = f.kind.Evolve(f.entry.State, f.run...), nil
	}
	return f.entry
}
