package binding_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/adapters/binding"
	"github.com/countersign-engine/countersign/adapters/flow/flowtest"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

// A spoiler answers a write that has taken effect. It is given what the system would have said.
type spoiler func(w http.ResponseWriter, r *http.Request, answer *httptest.ResponseRecorder)

// A rig is one write that is ready to send, and a gateway before its system that can spoil the answer.
type rig struct {
	subject
	system
	*binding.Dispatcher
	t       *testing.T
	gateway *httptest.Server
	request toolcall.Request

	mu    sync.Mutex
	spoil spoiler
	// sent is the header of the write, and reused says that its connection had served before.
	sent        http.Header
	reused      bool
	connections map[string]bool
}

// newRig leaves a connection open, and a session if the binding has those.
func newRig(t *testing.T, s subject, spoil spoiler) *rig {
	t.Helper()
	r := &rig{subject: s, system: s.start(t), Dispatcher: newDispatcher(), t: t, spoil: spoil, connections: map[string]bool{}}
	r.gateway = httptest.NewServer(http.HandlerFunc(r.pass))
	t.Cleanup(r.gateway.Close)
	r.request = toolcall.Request{
		Arguments: []byte(r.arguments), Trace: uuid.New(), Command: uuid.New(), SendBy: time.Now().Add(time.Minute),
		Principal: &identity.Principal{Tenant: "mercy", Person: identity.Person{User: "parent", Subject: "child"}},
	}
	r.request.Principal.Organisation = "finance"
	r.aimAt(r.gateway.URL)
	if r.request.Tool.Check != nil {
		checked := toolcall.JudgeCheck(r.request, r.Check(t.Context(), r.request))
		if err := json.Unmarshal(checked.Result, &r.request.Plan); err != nil {
			t.Fatalf("the check gave %+v", checked)
		}
	}
	r.expectStatus(toolcall.Absent)
	return r
}

func (r *rig) aimAt(url string) {
	r.t.Helper()
	variables := map[string]string{"SYSTEM": url, "PASSWORD": flowtest.Password}
	parsed, err := catalog.Parse([]byte("egress: {allow: [127.0.0.1]}"+r.catalog), func(name string) (string, bool) { return variables[name], true })
	if err != nil {
		r.t.Fatal(err)
	}
	r.request.Catalog = parsed
	r.request.Tool, _ = parsed.Tool("mercy", r.tool)
}

func (r *rig) pass(w http.ResponseWriter, request *http.Request) {
	var spoil spoiler
	r.mu.Lock()
	if request.Header.Get("Idempotency-Key") != "" {
		// Only the first write is spoilt, so that a second one would succeed and be seen.
		spoil, r.spoil, r.sent, r.reused = r.spoil, nil, request.Header.Clone(), r.connections[request.RemoteAddr]
	}
	r.connections[request.RemoteAddr] = true
	r.mu.Unlock()
	if spoil == nil {
		r.ServeHTTP(w, request)
		return
	}
	answer := httptest.NewRecorder()
	r.ServeHTTP(answer, request)
	spoil(w, request, answer)
}

func (r *rig) expectWrite(want toolcall.Verdict) (toolcall.Report, toolcall.Outcome) {
	r.t.Helper()
	report := r.Send(r.t.Context(), r.request)
	outcome := toolcall.JudgeWrite(r.request, report)
	if outcome.Verdict != want {
		r.t.Fatalf("the write is %s, not %s: %s %s %d %.200s %s", outcome.Verdict, want, report.Delivery, report.Cause, report.Status, report.Body, report.Fault)
	}
	return report, outcome
}

func (r *rig) expectUnsent(cause toolcall.Cause) {
	r.t.Helper()
	if report, _ := r.expectWrite(toolcall.Failed); report.Delivery != toolcall.NotSent || report.Cause != cause {
		r.t.Errorf("got %s (%s), want not_sent (%s)", report.Delivery, report.Cause, cause)
	}
	r.expectLedger(0)
}

func (r *rig) expectStatus(want toolcall.Verdict) {
	r.t.Helper()
	outcome := toolcall.JudgeStatus(r.request, r.Ask(r.t.Context(), r.request))
	if outcome.Verdict != want || want == toolcall.Succeeded && !strings.Contains(string(outcome.Result), r.result) {
		r.t.Fatalf("the status is %s %s, want %s", outcome.Verdict, outcome.Result, want)
	}
}

// expectLedger closes the gateway first, so that the count is final.
func (r *rig) expectLedger(want int) {
	r.t.Helper()
	r.gateway.Close()
	if got := r.writes(); got != want {
		r.t.Errorf("the system received %d writes, want %d", got, want)
	}
}
