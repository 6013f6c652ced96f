package projections

import (
	"strconv"

	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/eventstore"
)

// Fact is an event as outside consumers get it. Its id includes the time, because after a restore another
// event can take the same version and position.
func Fact(installation string, e *eventstore.Envelope) contracts.Fact {
	stream := e.Stream.String()
	return contracts.Fact{
		ID:           stream + ":" + strconv.Itoa(e.Version) + ":" + strconv.FormatInt(e.At.UnixMicro(), 36),
		Installation: installation, SubjectRef: idText(e.Subject),
		Position: e.Position, Type: e.Type, Schema: e.Schema, At: e.At.UTC(), Tenant: e.Tenant,
		TraceID: event.TraceText(e.Trace), Stream: stream, Version: e.Version, Details: e.Meta,
	}
}
