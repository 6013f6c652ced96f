// Package visit is the aggregate of one user's stay. A device has one stream, which holds its visits in turn.
// A token with no device is a visit of its own, whose stream is empty until it ends.
package visit

import (
	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
)

// Events decodes a stream of visits.
var Events = event.NewCodec(&Began{}, &Ended{})

// Began opens a visit at a device.
type Began struct {
	ID uuid.UUID      `json:"visitId"`
	By identity.Actor `json:"by"`
}

// Name implements event.Event.
func (*Began) Name() event.Name { return event.Name{Type: "visit.began", Schema: 1} }

// Cause is why a visit ended.
type Cause string

// The causes.
const (
	SignedOut Cause = "signed_out"
	NextUser  Cause = "next_user"
)

// Ended closes a visit, and with it every token that belongs to it. By is the visitor.
type Ended struct {
	ID    uuid.UUID      `json:"visitId"`
	Cause Cause          `json:"cause"`
	By    identity.Actor `json:"by"`
}

// Name implements event.Event.
func (*Ended) Name() event.Name { return event.Name{Type: "visit.ended", Schema: 1} }

// Place is a stream's state, which its last event alone decides.
type Place struct {
	// Open is the visit that has begun and not ended, if any.
	Open *Began
	used bool
}

// Evolve returns the place after the events.
func (p Place) Evolve(events ...event.Event) Place {
	for _, e := range events {
		p.Open, _ = e.(*Began)
		p.used = true
	}
	return p
}

// Admits reports whether the actor's visit is still going on.
func (p Place) Admits(id uuid.UUID, by identity.Actor) bool {
	if by.Device == "" {
		return !p.used
	}
	return p.Open != nil && p.Open.ID == id
}

// Arrive returns the visit that a user who signs in at the device belongs to, and the events that lead to it.
// The same user's visit goes on, so that a token can be renewed.
func (p Place) Arrive(fresh uuid.UUID, by identity.Actor) (uuid.UUID, []event.Event) {
	switch {
	case p.Open == nil:
		return fresh, []event.Event{&Began{fresh, by}}
	case p.Open.By.UserRef == by.UserRef:
		return p.Open.ID, nil
	}
	return fresh, []event.Event{&Ended{p.Open.ID, NextUser, p.Open.By}, &Began{fresh, by}}
}
