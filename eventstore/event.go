package eventstore

import (
	"time"

	"github.com/google/uuid"
)

// Envelope is the part of an event that is stored in clear. It never holds a person's content.
type Envelope struct {
	// Position counts from 1 across the log, in commit order and without gaps. The store assigns it.
	Position int64
	Stream   uuid.UUID
	// Version counts from 1 within the stream. Appending version n expects the stream to be at n-1.
	Version int
	Type    string
	Schema  int
	At      time.Time
	Tenant  string
	Trace   uuid.UUID
	// Subject is a keyed reference to whom the content is about. It selects the key that seals it.
	Subject uuid.UUID
	Meta    []byte
}

// Event is an envelope with its content.
type Event struct {
	Envelope
	Content []byte
	// Erased is set by a read that found the content's key or ciphertext destroyed.
	Erased bool
	// Gathered, unless it is zero, is the earliest that the content can date from. If the subject has been
	// erased since, the event is appended without it.
	Gathered time.Time
}

// targets lists the scan destinations for the envelope's columns. Plain arrays spare pgx a detour
// through the text form of a UUID.
func (e *Envelope) targets() []any {
	return []any{
		&e.Position, (*[16]byte)(&e.Stream), &e.Version, &e.Type, &e.Schema, &e.At,
		&e.Tenant, (*[16]byte)(&e.Trace), (*[16]byte)(&e.Subject), &e.Meta,
	}
}
