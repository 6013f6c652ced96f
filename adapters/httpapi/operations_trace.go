package httpapi

import (
	"cmp"
	"net/http"
	"reflect"
	"time"

	"github.com/countersign-engine/countersign/commands/trace"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/event"
)

func (a *API) traceOperations() []Operation {
	instant := reflect.TypeFor[time.Time]()
	return []Operation{
		operation(Operation{
			Name: "getTrace", Method: http.MethodGet, Path: "/v2/traces/{traceId}", Status: http.StatusOK, Query: []Parameter{cursor},
			Summary: "Read a trace. Needs the scope traces; traces.content adds content.",
		}, func(x *exchange, _ none) (contracts.Trace, error) {
			return a.Traces.Read(x.Context(), x.caller, event.ParseTrace(x.PathValue("traceId")), x.query("cursor"))
		}),
		operation(Operation{
			Name: "listTraces", Method: http.MethodGet, Path: "/v2/traces", Status: http.StatusOK,
			Summary: "List the tenant's traces. Needs the scope traces.",
			Query: []Parameter{
				{"subject", "Only traces about this subject.", text}, {"deviceId", "Only traces from this device.", text},
				{"agent", "Only traces of this agent.", text}, {"tool", "Only traces that used this tool.", text},
				{"state", "Only traces with a command or a turn that is now in this state. With tool, a command of that tool.", text},
				{"from", "Only from this time on.", instant}, {"to", "Only before this time.", instant}, cursor, limit,
			},
		}, func(x *exchange, _ none) (contracts.TraceList, error) {
			from, badFrom := x.instant("from")
			to, badTo := x.instant("to")
			if err := cmp.Or(badFrom, badTo); err != nil {
				return contracts.TraceList{}, err
			}
			filter := contracts.TraceFilter{
				Subject: x.query("subject"), DeviceID: x.query("deviceId"), From: from, To: to,
				Agent: x.query("agent"), Tool: x.query("tool"), State: x.query("state"),
			}
			return a.Traces.List(x.Context(), x.caller, trace.Filter{TraceFilter: filter}, x.page())
		}),
	}
}
