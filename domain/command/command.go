package command

import (
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
)

// Command is the state that a command's events add up to. The events it points to are never changed.
type Command struct {
	event.Origin
	State        State
	Preparation  *Preparation
	Confirmation *Confirmation
	Claim        *Claim
	// Outcome is the one that set the present state.
	Outcome *Outcome
	// Reported is true once the worker's report is recorded.
	Reported bool
	// Released is true once the present success has stopped blocking its equivalents by lapse of time.
	Released bool
	// Undo is the latest command that was prepared to reverse this one, and UndoneBy the one that did.
	Undo, UndoneBy uuid.UUID
}

// New returns a command that has no events yet.
func New(origin event.Origin) Command { return Command{Origin: origin, State: None} }

// Evolve returns the command after the events.
func (c Command) Evolve(events ...event.Event) Command {
	for _, e := range events {
		if next, ok := Lifecycle.Next(c.State, e.Name().Type); ok {
			c.State = next
		}
		switch e := e.(type) {
		case *Preparation:
			c.Preparation = e
		case *Confirmation:
			c.Confirmation = e
		case *Claim:
			c.Claim = e
		case *Outcome:
			c.Reported = c.Reported || e.Source == ByWorker
			if e.Type != TypeAnsweredLate {
				c.Outcome, c.Released = e, false
			}
		case *Release:
			c.Released = true
		case *Link:
			c = c.linked(e)
		}
	}
	return c
}

// Excludes reports whether the command keeps equivalent ones from being confirmed.
func (c Command) Excludes() bool {
	return c.State.Running() || c.State == Unknown || c.awaitsRelease() && !c.Undone()
}

// Erased reports whether erasure or retention has taken the command's arguments.
func (c Command) Erased() bool { return c.Preparation.Content.Arguments == nil }

// ExpiresAt is when the chance to confirm ends.
func (c Command) ExpiresAt() time.Time { return c.Preparation.Due }

// OwnedBy reports whether the command exists and is the principal's own.
func (c Command) OwnedBy(p *identity.Principal) bool {
	return c.State != None && identity.OwnerOf(c.Origin, c.Preparation.By) == p.Owner()
}

// Principal is the authority under which the command was prepared.
func (c Command) Principal() *identity.Principal {
	return &identity.Principal{
		Tenant: c.Tenant, Actor: c.Preparation.By, Person: c.Preparation.Content.Person,
		SubjectRef: c.Subject, Scopes: writeScopes, Attributes: c.Preparation.Content.Attributes, Visit: c.Preparation.Visit,
	}
}

// Inputs are what the tool's expressions read for this command.
func (c Command) Inputs() catalog.Inputs {
	return c.Principal().Inputs(c.Preparation.Content.Arguments, c.ID)
}
