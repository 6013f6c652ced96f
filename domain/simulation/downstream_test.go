package simulation

import (
	"time"

	"github.com/countersign-engine/countersign/domain/toolcall"
)

// downstream stands in for an outside system. It honours the deadline by its own clock, and does not de-duplicate.
type downstream struct {
	// drift is how far its clock is ahead.
	drift  time.Duration
	ledger []*stream
}

func answer(status int) toolcall.Report {
	return toolcall.Report{Delivery: toolcall.Answered, Status: status, Body: []byte("{}")}
}

func (w *world) write(s *stream, deadline time.Time) toolcall.Report {
	switch {
	case epoch.Add(w.now+w.drift).After(deadline) && w.planted != noDeadline:
		w.say("downstream", "refuses %v as late", s)
		return answer(409)
	case w.stormy() && w.chance(10):
		w.say("downstream", "does not apply %v", s)
		return answer(pick(w, 409, 500))
	}
	w.land(s)
	if w.troubled() {
		return answer(500)
	}
	return answer(201)
}

func (w *world) land(s *stream) {
	w.say("downstream", "applies %v", s)
	w.checkLanding(s)
	s.landedAt, w.ledger = w.now, append(w.ledger, s)
}
