package httptool_test

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/adapters/binding"
	"github.com/countersign-engine/countersign/adapters/httptool"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

// patience is a time limit that no test means to reach.
const patience = time.Minute

func newBinding() *binding.Dispatcher {
	ignore := func(string, toolcall.Report) {}
	return &binding.Dispatcher{Callers: map[catalog.Binding]binding.Caller{catalog.ViaHTTP: &httptool.Binding{Observe: ignore}}, Observe: ignore}
}

var variables = map[string]string{"KEY": "PRIVATE-key", "PASSWORD": "PRIVATE-password"}

// requestTo calls the tool book of a catalog in which ${SYSTEM} is the URL. The entry ends the tool's own.
func requestTo(url string, risk catalog.Risk, entry string) toolcall.Request {
	source := "egress: {allow: [127.0.0.1]}\ntools:\n  - name: book\n    tenant: mercy\n    risk: " + string(risk) +
		"\n    input: {type: object, additionalProperties: true}\n    " + entry
	parsed, err := catalog.Parse([]byte(source), func(name string) (string, bool) { return cmp.Or(variables[name], url), true })
	if err != nil {
		panic(err)
	}
	return toolcall.Request{
		Tool: parsed.Tools()[0], Catalog: parsed, Principal: &identity.Principal{Tenant: "mercy", Actor: identity.Actor{Client: "kiosk"}},
		Arguments: []byte(`{"slotId":"s-1"}`), Trace: uuid.New(), Command: uuid.New(), SendBy: time.Now().Add(patience),
	}
}

func newRequest(risk catalog.Risk, url string) toolcall.Request {
	entry := `call: {http: {url: "${SYSTEM}?key=${KEY}", timeout: 1m}}`
	if risk != catalog.L0 {
		entry += "\n    " + `status: {http: {url: "${SYSTEM}/status/{commandId}", timeout: 1m}}`
	}
	return requestTo(url, risk, entry)
}

// system is an outside system that counts its requests.
type system struct {
	*httptest.Server
	requests atomic.Int32
}

func planSystem(t *testing.T, handler http.HandlerFunc) *system {
	s := new(system)
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		handler(w, r)
	}))
	t.Cleanup(s.Close)
	return s
}

func newSystem(t *testing.T, handler http.HandlerFunc) *system {
	s := planSystem(t, handler)
	s.Start()
	return s
}

// expectRequests closes the system first, so that the count is final.
func (s *system) expectRequests(t *testing.T, want int32) {
	t.Helper()
	s.Close()
	if got := s.requests.Load(); got != want {
		t.Errorf("the system received %d requests, want %d", got, want)
	}
}

func accept(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }

func expectReport(t *testing.T, got toolcall.Report, delivery toolcall.Delivery, cause toolcall.Cause) {
	t.Helper()
	if got.Delivery != delivery || got.Cause != cause {
		t.Fatalf("got %s (%s), want %s (%s)", got.Delivery, got.Cause, delivery, cause)
	}
}

// onConnect calls the hook after each attempt to connect, and before anything is written.
func onConnect(t *testing.T, hook func()) context.Context {
	return httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{ConnectDone: func(string, string, error) { hook() }})
}
