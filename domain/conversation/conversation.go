// Package conversation is the aggregate that gives one user's turns with an agent their order, one at a time.
package conversation

import (
	"cmp"
	"slices"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/wording"
)

// Kind begins the type of every event of a conversation.
const Kind = "conversation"

// TypeOpened is the type of a conversation's first event.
const TypeOpened = Kind + ".opened"

// Events decodes a conversation's stream.
var Events = event.NewCodec(&Opened{}, &TurnBegan{}, &TurnEnded{})

// Opened starts a conversation.
type Opened struct {
	Agent string         `json:"agent"`
	By    identity.Actor `json:"by"`
}

// TurnBegan makes a turn the only one running.
type TurnBegan struct {
	Turn     uuid.UUID        `json:"turnId"`
	Language wording.Language `json:"language"`
}

// TurnEnded adds the running turn to the history.
type TurnEnded struct {
	Turn uuid.UUID `json:"turnId"`
	// Presented is the command that the turn asked the user to confirm, if any.
	Presented uuid.UUID `json:"presented,omitzero"`
	// Offered is the version of the snapshot that it read out, if any.
	Offered int `json:"offeredVersion,omitzero"`
	// Answered keeps the count of messages right once the content is gone.
	Answered bool     `json:"answered,omitzero"`
	Content  Exchange `json:"-"`
}

// Exchange is a turn as a model is reminded of it.
type Exchange struct {
	Said   string `json:"said"`
	Answer string `json:"answer,omitzero"`
}

// Name implements event.Event.
func (*Opened) Name() event.Name { return event.Name{Type: TypeOpened, Schema: 1} }

// Name implements event.Event.
func (*TurnBegan) Name() event.Name { return event.Name{Type: Kind + ".turn_began", Schema: 1} }

// Name implements event.Event.
func (*TurnEnded) Name() event.Name { return event.Name{Type: Kind + ".turn_ended", Schema: 1} }

// Sealed implements event.Sealer.
func (e *TurnEnded) Sealed() any { return &e.Content }

// Conversation is the state that a conversation's events add up to.
type Conversation struct {
	event.Origin
	// Opening is nil for a conversation that does not exist.
	Opening *Opened
	Running uuid.UUID
	// Language is the latest turn's, or empty before the first.
	Language wording.Language
	Messages int
	// Heard is the version of the snapshot that was read out last.
	Heard int
	ended event.Trail[*TurnEnded]
}

// New returns a conversation that has no events yet.
func New(origin event.Origin) Conversation { return Conversation{Origin: origin} }

// Evolve returns the conversation after the events.
func (c Conversation) Evolve(events ...event.Event) Conversation {
	for _, e := range events {
		switch e := e.(type) {
		case *Opened:
			c.Opening = e
		case *TurnBegan:
			c.Running, c.Language, c.Messages = e.Turn, e.Language, c.Messages+1
		case *TurnEnded:
			c.Heard = cmp.Or(e.Offered, c.Heard)
			if c.Running, c.ended = uuid.Nil, c.ended.With(e); e.Answered {
				c.Messages++
			}
		}
	}
	return c
}

// OwnedBy reports whether the conversation exists and is the principal's own.
func (c Conversation) OwnedBy(p *identity.Principal) bool {
	return c.Opening != nil && identity.OwnerOf(c.Origin, c.Opening.By) == p.Owner()
}

// TurnsBefore returns at most so many turns whose number is below before, newest first, and the number of the newest
// of them. Turns count from 1.
func (c Conversation) TurnsBefore(before, most int) (ids []uuid.UUID, newest int) {
	newest = c.ended.Len()
	if c.Running != uuid.Nil && newest+1 < before {
		ids, newest = append(ids, c.Running), newest+1
	}
	for number, e := range c.ended.Backward() {
		if len(ids) == most {
			break
		}
		if number < before {
			ids = append(ids, e.Turn)
		}
	}
	return ids, min(newest, before-1)
}

// Previous is the last turn to have ended. It is blank if none has.
func (c Conversation) Previous() *TurnEnded { return cmp.Or(c.ended.Last(), new(TurnEnded)) }

// Recent returns the latest exchanges that fit both bounds, oldest first. It stops at one that has been erased.
func (c Conversation) Recent(exchanges, bytes int) []Exchange {
	var recent []Exchange
	for _, e := range c.ended.Backward() {
		if bytes -= len(e.Content.Said) + len(e.Content.Answer); bytes < 0 || len(recent) == exchanges || e.Content == (Exchange{}) {
			break
		}
		if e.Content.Said != "" {
			recent = append(recent, e.Content)
		}
	}
	slices.Reverse(recent)
	return recent
}
