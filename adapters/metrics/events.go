package metrics

import (
	"github.com/go-json-experiment/json"

	"github.com/countersign-engine/countersign/domain/audit"
	"github.com/countersign-engine/countersign/domain/toolcall"
	"github.com/countersign-engine/countersign/domain/turn"
	"github.com/countersign-engine/countersign/domain/usage"
	"github.com/countersign-engine/countersign/eventstore"
)

// ok stands where a failure would have its code.
const ok = "OK"

var (
	typeRead    = new(toolcall.Called).Name().Type
	typeRefused = new(audit.Refused).Name().Type
	typeDenied  = (&audit.Refused{Security: true}).Name().Type
)

// Committed counts events, and measures what they say. It decodes none of a command's.
func (m *Metrics) Committed(events []eventstore.Event) {
	for i := range events {
		e := &events[i]
		m.events.WithLabelValues(e.Type).Inc()
		switch e.Type {
		case turn.TypeStarted:
			m.turns.started(e)
		case turn.TypeDelta, turn.TypeAnswered:
			m.turns.framed(e)
		case turn.TypeCompleted, turn.TypeFailed, turn.TypeCancelled:
			m.turns.end(e, details[turn.Frame](e))
		case typeRead:
			m.turns.read(e, details[toolcall.Called](e))
		case typeRefused, typeDenied:
			m.denials.WithLabelValues(details[audit.Refused](e).Code).Inc()
		}
	}
	// A turn's first attempt is reserved in the commit that starts it, in either order.
	for i := range events {
		m.attempted(&events[i])
	}
}

// attempted leaves out what backends report, whose names are the backend's own text.
func (m *Metrics) attempted(e *eventstore.Event) {
	switch e.Type {
	case usage.TypeReserved:
		m.turns.reserved(&details[usage.Reserved](e).Terms)
	case usage.TypeCalled:
		if called := details[usage.Called](e); !called.Reported {
			m.models.settled(called)
			m.turns.settled(called)
		}
	}
}

func details[T any](e *eventstore.Event) *T {
	value := new(T)
	_ = json.Unmarshal(e.Meta, value) // This process has just encoded it.
	return value
}
