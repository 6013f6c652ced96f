package command

import (
	"time"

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
				c.Outcome = e
			}
		}
	}
	return c
}

// Excludes reports whether the command keeps equivalent ones from being confirmed.
func (c Command) Excludes() bool { return c.State.Running() || c.State == Unknown }

// ExpiresAt is when the chance to confirm ends.
func (c Command) ExpiresAt() time.Time { return c.Preparation.Due }

// OwnedBy reports whether the command exists and is the principal's own.
func (c Command) OwnedBy(p *identity.Principal) bool {
	return c.State != None && c.Principal().Owner() == p.Owner()
}

// Principal is the authority under which the command was prepared.
func (c Command) Principal() *identity.Principal {
	return &identity.Principal{
		Tenant: c.Tenant, Actor: c.Preparation.By, Person: c.Preparation.Content.Person,
		SubjectRef: c.Subject, Scopes: writeScopes,
	}
}
