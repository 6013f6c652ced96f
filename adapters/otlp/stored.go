package otlp

import (
	"cmp"

	"github.com/google/uuid"
	trace "go.opentelemetry.io/proto/slim/otlp/trace/v1"

	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/eventstore"
)

// Stored returns the spans of a trace as the API gives it.
func Stored(stored contracts.Trace) (spans []*trace.Span) {
	converter, id := NewConverter(), event.ParseTrace(stored.TraceID)
	for _, step := range stored.Steps {
		// A step that belongs to no command or turn needs only an id of its own, which its position gives.
		stream, _ := uuid.Parse(cmp.Or(step.CommandID, step.TurnID, stored.TraceID))
		e := eventstore.Envelope{Stream: stream, Version: int(step.Position), Type: step.Type, At: step.At, Trace: id, Meta: step.Details}
		if span := converter.Span(&e); span != nil {
			spans = append(spans, span)
		}
	}
	return spans
}
