package node

import (
	"github.com/countersign-engine/countersign/adapters/httpapi"
	"github.com/countersign-engine/countersign/adapters/otlp"
	"github.com/countersign-engine/countersign/eventstore"
)

// exportSpans adds nothing to any path unless there is a collector. It comes before all that makes spans, so it stops last.
func (n *Node) exportSpans(e engine, api *httpapi.API) {
	if n.Collector == nil {
		return
	}
	exporter, observe := otlp.NewExporter(*n.Collector, n.Logger, e.meter.SpansLost), e.log.Observe
	e.log.Observe = func(events []eventstore.Event) {
		observe(events)
		exporter.Committed(events)
	}
	api.Span = exporter.Request
	n.closers.background(exporter.Run)
}
