// Package audit holds the events that stand alone: they change no aggregate, and exist to be read in a trace.
package audit

import (
	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
)

// Refused records a request that the engine turned down.
type Refused struct {
	Operation string         `json:"operation"`
	Code      string         `json:"code"`
	Command   uuid.UUID      `json:"commandId,omitzero"`
	By        identity.Actor `json:"by"`
	RequestID uuid.UUID      `json:"requestId,omitzero"`
	// Security marks a refusal for want of authority, as against a mistake or a race.
	Security bool    `json:"-"`
	Content  Refusal `json:"-"`
}

// Refusal is the content of Refused.
type Refusal struct {
	identity.Person
	Tool   string `json:"tool,omitzero"`
	Detail string `json:"detail,omitzero"`
}

// Name implements event.Event.
func (e *Refused) Name() event.Name {
	if e.Security {
		return event.Name{Type: "security.denied", Schema: 1}
	}
	return event.Name{Type: "request.refused", Schema: 1}
}

// Sealed implements event.Sealer.
func (e *Refused) Sealed() any { return &e.Content }

// Trespassed tells a tenant that somebody reached for a stream that is not theirs. By is left out when that was
// another tenant's principal.
type Trespassed struct {
	Operation string    `json:"operation"`
	Command   uuid.UUID `json:"commandId,omitzero"`
	// Target is the stream, if it is not a command.
	Target uuid.UUID      `json:"targetId,omitzero"`
	By     identity.Actor `json:"by,omitzero"`
}

// Name implements event.Event.
func (*Trespassed) Name() event.Name { return event.Name{Type: "security.trespassed", Schema: 1} }

// Invoked records that a model asked for a write. It is committed with the command, in the command's trace.
type Invoked struct {
	RequestID uuid.UUID `json:"requestId"`
	Channel   string    `json:"channel"`
	Tool      string    `json:"tool"`
	Command   uuid.UUID `json:"commandId"`
	// Repeated means that an earlier request had made the command.
	Repeated bool            `json:"idempotentHit"`
	By       identity.Actor  `json:"by"`
	Content  identity.Person `json:"-"`
}

// Name implements event.Event.
func (*Invoked) Name() event.Name { return event.Name{Type: "request.invoked", Schema: 1} }

// Sealed implements event.Sealer.
func (e *Invoked) Sealed() any { return &e.Content }

// TypeRevealed is the type of Revealed.
const TypeRevealed = "security.revealed"

// Revealed records that somebody read a trace with its content.
type Revealed struct {
	By      identity.Actor  `json:"by"`
	Content identity.Person `json:"-"`
}

// Name implements event.Event.
func (*Revealed) Name() event.Name { return event.Name{Type: TypeRevealed, Schema: 1} }

// Sealed implements event.Sealer.
func (e *Revealed) Sealed() any { return &e.Content }
