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
	effects []func()
	fault   error
	// stale and held say why the attempt before this one failed.
	stale *eventstore.StaleError
	held  *eventstore.HeldError
}

// Epoch is the epoch in which the attempt began.
func (u *Unit) Epoch() *eventstore.Epoch { return u.change.Epoch }

// Note records an event that changes no aggregate, in a stream of its own.
func (u *Unit) Note(origin event.Origin, e event.Event) {
	origin.ID = uuid.Must(uuid.NewV7())
	u.record(origin, 1, e)
}

// record returns the size of the encoded event.
func (u *Unit) record(origin event.Origin, version int, e event.Event) int {
	meta, content, err := event.Encode(e)
	u.fault = cmp.Or(u.fault, err)
	name := e.Name()
	u.change.Events = append(u.change.Events, eventstore.Event{Content: content, Envelope: eventstore.Envelope{
		Stream: origin.ID, Version: version, Type: name.Type, Schema: name.Schema, At: u.Now,
		Tenant: origin.Tenant, Trace: origin.Trace, Subject: origin.Subject, Meta: meta,
	}})
	return len(meta) + len(content)
}

// Require makes the commit depend on nobody holding the keys. If somebody does, the next attempt is Contested.
func (u *Unit) Require(keys ...uuid.UUID) { u.change.Free = append(u.change.Free, keys...) }

// Contested reports whether the attempt before this one found the key held.
func (u *Unit) Contested(key uuid.UUID) bool { return u.held != nil && u.held.Key == key }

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

// Then runs effect if this attempt is committed.
func (u *Unit) Then(effect func()) { u.effects = append(u.effects, effect) }

func (u *Unit) assert(stream uuid.UUID, version int) {
	u.change.Asserts = append(u.change.Asserts, eventstore.Expect{Stream: stream, Version: version})
}

func (u *Unit) moved(stream uuid.UUID) bool {
	return u.stale != nil && slices.Contains(u.stale.Streams, stream)
}
