package journal

import (
	"cmp"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/eventstore"
)

// Unit is one attempt at a decision: what it read, and what it will write if none of that has moved.
type Unit struct {
	// Now is the time of the decision, and of its events.
	Now time.Time

	change  eventstore.Append
	asserts [6]eventstore.Expect
	// known holds each aggregate as the attempt last read or wrote it, so a second load agrees with the first.
	known []known
	// kept holds what this and earlier attempts read that no cache keeps. Reading all of a busy stream again
	// would lose every race against its writer.
	kept    []known
	effects []func()
	fault   error
	// stale, held and over say why the attempt before this one failed.
	stale *eventstore.StaleError
	held  *eventstore.HeldError
	over  *eventstore.OverError
}

type known struct {
	stream uuid.UUID
	// entry points to an Entry of the stream's kind.
	entry any
}

func knownAs[T any](entry *Entry[T]) known { return known{entry.Stream, entry} }

func recall[T any](among []known, stream uuid.UUID) (*Entry[T], bool) {
	for _, k := range slices.Backward(among) {
		if k.stream == stream {
			entry, ok := k.entry.(*Entry[T])
			return entry, ok
		}
	}
	return nil, false
}

// Epoch is the epoch in which the attempt began.
func (u *Unit) Epoch() *eventstore.Epoch { return u.change.Epoch }

// Note records an event that changes no aggregate, in a stream of its own.
func (u *Unit) Note(origin event.Origin, e event.Event) { u.NoteAs(uuid.Must(uuid.NewV7()), origin, e) }

// NoteAs is Note in a new stream whose id was needed beforehand.
func (u *Unit) NoteAs(stream uuid.UUID, origin event.Origin, e event.Event) {
	origin.ID = stream
	u.record(origin, 1, e)
}

// record returns the size of the encoded event.
func (u *Unit) record(origin event.Origin, version int, e event.Event) int {
	meta, content, err := event.Encode(e)
	u.fault = cmp.Or(u.fault, err)
	name := e.Name()
	u.change.Events = append(u.change.Events, eventstore.Event{Content: content, Gathered: origin.Gathered, Envelope: eventstore.Envelope{
		Stream: origin.ID, Version: version, Type: name.Type, Schema: name.Schema, At: u.Now,
		Tenant: origin.Tenant, Trace: origin.Trace, Subject: origin.Subject, Meta: meta,
	}})
	return len(meta) + len(content)
}

// Require makes the commit depend on nobody holding the keys. If somebody does, the next attempt is Contested.
func (u *Unit) Require(keys ...uuid.UUID) { u.change.Free = append(u.change.Free, keys...) }

// Contested reports whether the attempt before this one found the key held.
func (u *Unit) Contested(key uuid.UUID) bool { return u.held != nil && u.held.Key == key }

// Taker returns who will hold one of the keys through this very commit, or uuid.Nil. Require cannot see that holder.
func (u *Unit) Taker(keys []uuid.UUID) uuid.UUID {
	for _, taken := range u.change.Hold {
		if slices.Contains(keys, taken.Key) {
			return taken.Holder
		}
	}
	return uuid.Nil
}

// Hold takes exclusion keys with the commit.
func (u *Unit) Hold(holder uuid.UUID, keys []uuid.UUID) {
	u.change.Hold = appendExclusions(u.change.Hold, holder, keys)
}

// Release gives up exclusion keys with the commit.
func (u *Unit) Release(holder uuid.UUID, keys []uuid.UUID) {
	u.change.Release = appendExclusions(u.change.Release, holder, keys)
}

func appendExclusions(to []eventstore.Exclusion, holder uuid.UUID, keys []uuid.UUID) []eventstore.Exclusion {
	for _, key := range keys {
		to = append(to, eventstore.Exclusion{Key: key, Holder: holder})
	}
	return to
}

// Charge moves counters with the commit. If one would pass its limit, the next attempt is Overdrawn.
func (u *Unit) Charge(charges ...eventstore.Charge) {
	u.change.Charges = append(u.change.Charges, charges...)
}

// Overdrawn returns the counter that the attempt before this one would have taken past its limit, or nil.
func (u *Unit) Overdrawn() *eventstore.OverError { return u.over }

// Change is made with the commit. A unit has at most one.
func (u *Unit) Change(change eventstore.Change) { u.change.Change = &change }

// Then runs effect if this attempt is committed.
func (u *Unit) Then(effect func()) { u.effects = append(u.effects, effect) }

func (u *Unit) assert(stream uuid.UUID, version int) {
	u.change.Asserts = append(u.change.Asserts, eventstore.Expect{Stream: stream, Version: version})
}

func (u *Unit) moved(stream uuid.UUID) bool {
	return u.stale != nil && slices.Contains(u.stale.Streams, stream)
}
