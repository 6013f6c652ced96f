package journal

import "github.com/countersign-engine/countersign/eventstore"

// Recover records an event that a restore lost as the stream's next, with its own time and metadata and no content.
func (r *Repository[T]) Recover(u *Unit, entry Entry[T], lost eventstore.Envelope) Entry[T] {
	lost.Stream, lost.Version = entry.Stream, entry.Version+1
	stored := eventstore.Event{Envelope: lost}
	if err := r.fold(&entry, stored); err != nil {
		u.fault = err
	}
	u.change.Events = append(u.change.Events, stored)
	u.know(entry.Stream, entry)
	return entry
}
