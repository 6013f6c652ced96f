// Package custody holds the events and rules of keeping and destroying: legal holds, retention, stored keys
// and the key ring.
package custody

import (
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
)

// HoldEvents decodes a tenant's legal holds.
var HoldEvents = event.NewCodec(&Placed{}, &Lifted{})

// Placed keeps a subject's content from erasure and retention. With no subject, it keeps the whole tenant's.
type Placed struct {
	ID         uuid.UUID      `json:"holdId"`
	SubjectRef uuid.UUID      `json:"subjectRef,omitzero"`
	At         time.Time      `json:"at"`
	By         identity.Actor `json:"by"`
	Content    Grounds        `json:"-"`
}

// Grounds is the content of Placed.
type Grounds struct {
	Subject string `json:"subject,omitzero"`
	Reason  string `json:"reason"`
}

// Name implements event.Event.
func (*Placed) Name() event.Name { return event.Name{Type: "legal_hold.placed", Schema: 1} }

// Sealed implements event.Sealer.
func (e *Placed) Sealed() any { return &e.Content }

// Lifted ends a legal hold.
type Lifted struct {
	ID uuid.UUID      `json:"holdId"`
	By identity.Actor `json:"by"`
}

// Name implements event.Event.
func (*Lifted) Name() event.Name { return event.Name{Type: "legal_hold.lifted", Schema: 1} }

// Holds are those in force in one tenant, oldest first. A value is never changed once it is made.
type Holds []*Placed

// Evolve returns the holds after the events.
func (h Holds) Evolve(events ...event.Event) Holds {
	h = slices.Clone(h)
	for _, e := range events {
		switch e := e.(type) {
		case *Placed:
			h = append(h, e)
		case *Lifted:
			h = slices.DeleteFunc(h, func(p *Placed) bool { return p.ID == e.ID })
		}
	}
	return h
}

// Find returns the first hold that matches, or nil.
func (h Holds) Find(matches func(*Placed) bool) *Placed {
	if i := slices.IndexFunc(h, matches); i >= 0 {
		return h[i]
	}
	return nil
}

// Covering returns a hold that keeps the subject's content, or nil. Only a whole tenant's hold covers uuid.Nil.
func (h Holds) Covering(subject uuid.UUID) *Placed {
	return h.Find(func(p *Placed) bool { return p.SubjectRef == uuid.Nil || p.SubjectRef == subject })
}
