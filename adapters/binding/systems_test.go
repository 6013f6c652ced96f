package binding_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/adapters/binding"
	"github.com/countersign-engine/countersign/adapters/flow"
	"github.com/countersign-engine/countersign/adapters/flow/flowtest"
	"github.com/countersign-engine/countersign/adapters/hospital"
	"github.com/countersign-engine/countersign/adapters/httptool"
	"github.com/countersign-engine/countersign/adapters/mcptool"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

// A subject is a binding that can write, with a stand-in for a system that it speaks to.
type subject struct {
	// catalog has a tool that writes to ${SYSTEM}, and can ask after it.
	catalog, tool string
	start         func(*testing.T) system
	// refuse makes the request one that the system turns down.
	refuse func(*toolcall.Request)
	// result is in the result of a success.
	result string
}

// A system never de-duplicates.
type system struct {
	http.Handler
	// arguments make a write that the system accepts.
	arguments string
	// writes is the length of its ledger.
	writes func() int
}

const holdTool = `
tools:
  - name: hold
    tenant: mercy
    risk: L2
    input: {type: object, properties: {slotId: {type: string}}}`

var subjects = map[catalog.Binding]subject{
	catalog.ViaHTTP: {
		catalog: holdTool + `
    call: {http: {url: "${SYSTEM}/holds", timeout: 1m}}
    status: {http: {url: "${SYSTEM}/holds/{commandId}", timeout: 1m}}`,
		tool: "hold", start: startHospital, refuse: askForNoSlot, result: `"holdId"`,
	},
	catalog.ViaMCP: {
		catalog: holdTool + `
    call:
      mcp: {url: "${SYSTEM}/mcp", tool: hold_slot, timeout: 1m}
      succeeded: response.status == 200
      failed: response.isError
    status: {mcp: {url: "${SYSTEM}/mcp", tool: hold_slot_status, timeout: 1m}}`,
		tool: "hold", start: startHospital, refuse: askForNoSlot, result: `"holdId"`,
	},
	catalog.ViaFlow: {
		catalog: `
flowEngines:
  - {name: stock, tenant: mercy, url: "${SYSTEM}", serviceAccount: {user: ` + flowtest.Account + `, password: "${PASSWORD}"}, timeout: 1m}
objects:
  - code: expense
    tenant: mercy
    record: {http: {url: "${SYSTEM}/records/{args.recordId}", timeout: 1m}, organisation: record.org}
    flow: {engine: stock, processKey: expenses}`,
		tool: "expense.start", start: startFlowEngine, result: `"processInstanceId"`,
		refuse: func(r *toolcall.Request) { r.Plan.DefinitionID = "withdrawn" },
	},
}

func newDispatcher() *binding.Dispatcher {
	overHTTP := &httptool.Binding{}
	d := &binding.Dispatcher{Observe: func(string, toolcall.Report) {}}
	d.Callers = map[catalog.Binding]binding.Caller{
		catalog.ViaHTTP: overHTTP, catalog.ViaMCP: mcptool.New(overHTTP), catalog.ViaFlow: &flow.Binding{Transport: overHTTP, Records: d},
	}
	return d
}

func askForNoSlot(r *toolcall.Request) { r.Arguments = []byte(`{"slotId":"none"}`) }

func startHospital(t *testing.T) system {
	h := hospital.New(hospital.Options{})
	free := askHospital[hospital.FindSlotsAnswer](t, h, http.MethodPost, "/slots/search").Slots
	return system{h, `{"slotId":"` + free[len(free)-1].SlotID + `"}`, func() int {
		return len(askHospital[[]hospital.LedgerEntry](t, h, http.MethodGet, "/ledger"))
	}}
}

func askHospital[T any](t *testing.T, h http.Handler, method, path string) (answer T) {
	t.Helper()
	recorder := httptest.NewRecorder()
	h.ServeHTTP(recorder, httptest.NewRequestWithContext(t.Context(), method, path, strings.NewReader("{}")))
	if err := json.Unmarshal(recorder.Body.Bytes(), &answer); err != nil {
		t.Fatal(err)
	}
	return answer
}

func startFlowEngine(t *testing.T) system {
	engine := flowtest.New(t)
	engine.Deploy("expenses", "", "Manager")
	root, err := url.Parse(engine.URL)
	if err != nil {
		t.Fatal(err)
	}
	routes := http.NewServeMux()
	routes.Handle("/", httputil.NewSingleHostReverseProxy(root))
	routes.HandleFunc("/records/", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"org":"finance"}`) })
	return system{routes, `{"recordId":"e-1"}`, func() int { return len(engine.Ledger()) }}
}
