package node

import (
	"github.com/countersign-engine/countersign/adapters/console"
	"github.com/countersign-engine/countersign/adapters/httpapi"
)

// newConsole gives the console the API's own use cases.
func newConsole(api *httpapi.API) *console.Console {
	return &console.Console{
		Gate: api.Gate, Logger: api.Logger, Observe: api.Observe,
		Traces: api.Traces,

		Operations: console.Operations{Gate: api.Gate, Writes: api.Writes, Models: api.Models, Reports: api.Reports},
	}
}
