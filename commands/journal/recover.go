package journal

import "github.com/countersign-engine/countersign/eventstore"

// Recover records an event that a restore lost as the stream's next, with its own time and metadata and no content.
func (r *Repository[T]) Recover(u *Unit, entry Entry[T], lost eventstore.Envelope) Entry[T] {
	lost.Stream, lost.Version = entry.Stream, entry.Version+1
	stored := eventstore.Event{Envelope: lost}
	f := fold[T]{kind: &r.kind, entry: entry}
	if err := f.add(stored); err != nil {
		u.fault = err
	}
	u.change.Events = append(u.change.Events, stored)
	entry = f.result()
	u.known = append(u.known, knownAs(new(entry)))
	return entry
}
