package command

import (
	"time"

	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

// Checked records the live read that came before a claim, or in its place.
type Checked struct {
	Verdict  toolcall.Verdict  `json:"verdict"`
	Exchange toolcall.Exchange `json:"call"`
	Content  Finding           `json:"-"`
}

// Name implements event.Event.
func (*Checked) Name() event.Name { return event.Name{Type: TypeChecked, Schema: 1} }

// Sealed implements event.Sealer.
func (e *Checked) Sealed() any { return &e.Content }

// Check is what a tool's check has just said. It goes in one decision with the Take that rests on it, so
// a check that was recorded earlier never permits a claim.
type Check struct {
	Report  toolcall.Report
	Outcome toolcall.Outcome
}

func (i Check) decide(c Command, _ time.Time) (event.Event, error) {
	if c.State != Confirmed {
		return nil, nil
	}
	found := new(Outcome).with(i.Report, i.Outcome)
	return &Checked{Verdict: i.Outcome.Verdict, Exchange: found.Exchange, Content: found.Content}, nil
}

// failure is nil if the check passed.
func (i Check) failure() *Outcome {
	switch {
	case i.Outcome.Verdict == toolcall.Succeeded:
		return nil
	case i.Outcome.Verdict == toolcall.Failed && i.Report.Delivery == toolcall.Answered:
		refused := failure(ByCheck, CodeCheckRefused)
		refused.Content.Reason = i.Outcome.Reason
		return refused
	}
	return failure(ByCheck, CodeCheckUnanswered)
}
