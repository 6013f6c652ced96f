// Package usage is the aggregate of one attempt at a model call: reserved before it, and settled once after it.
package usage

import (
	"time"

	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/model"
	"github.com/countersign-engine/countersign/domain/money"
)

// The states. The settled one has the name that the views keep out of their index of open streams.
const (
	stateReserved = "RESERVED"
	stateSettled  = "COMPLETED"
)

// Attempt is the state that an attempt's events add up to.
type Attempt struct {
	event.Origin
	// Open is the reservation, until it is settled.
	Open *Reserved
}

// New returns an attempt that has no events yet.
func New(origin event.Origin) Attempt { return Attempt{Origin: origin} }

// Evolve returns the attempt after the events.
func (a Attempt) Evolve(events ...event.Event) Attempt {
	for _, e := range events {
		a.Open, _ = e.(*Reserved)
	}
	return a
}

// Reserve returns an attempt's first event. The attempt is due at the end of its lease, which its node keeps renewing.
func Reserve(terms Terms, most model.Usage, leaseEnd time.Time) *Reserved {
	return &Reserved{Header: event.Header{State: stateReserved, Due: leaseEnd}, Terms: terms, Most: most}
}

// Settle returns the event that ends the attempt, or nil if one has.
func (a Attempt) Settle(outcome Outcome, dialogue Dialogue) *Called {
	if a.Open == nil {
		return nil
	}
	return &Called{
		Header: event.Header{State: stateSettled}, Terms: a.Open.Terms, Outcome: outcome, Content: dialogue,
		Cost: a.Open.Cost(outcome.Usage),
	}
}

// Cost is what the tokens come to at the price that was in force.
func (r *Reserved) Cost(tokens model.Usage) money.Amount {
	return r.Price.Of(tokens.InputTokens, tokens.OutputTokens)
}

// Orphaned is the outcome of an attempt whose node died. The provider may have done all that it was asked.
func (r *Reserved) Orphaned() Outcome {
	return Outcome{Usage: r.Most, Estimated: true, Code: model.Orphaned}
}
