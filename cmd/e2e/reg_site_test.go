package e2e

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/countersign-engine/countersign/adapters/hospital"
	"github.com/countersign-engine/countersign/adapters/standin"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

// regSite is the demo's installation. Each patient has a hospital of their own, so that they can share a node.
type regSite struct {
	*site
	wards, prompts sync.Map
	patients       atomic.Int64
}

// regWard is one patient's hospital, with a renderer for presentations.
type regWard struct {
	*hospital.Hospital
	// silent keeps the status calls from settling anything.
	silent atomic.Bool
	// instead holds handlers that replace the hospital's, by path.
	instead sync.Map
}

// regCatalog is the demo's, with a second tenant, and with calls that a busy machine cannot time out.
func regCatalog(t *testing.T, edits ...string) string {
	t.Helper()
	return regPatiently(t, hospital.Catalog, edits...)
}

func regPatiently(t *testing.T, source []byte, edits ...string) string {
	t.Helper()
	text := strings.NewReplacer("timeout: 2s", "timeout: 60s", "timeout: 5s", "timeout: 60s", "every: 1s", "every: 200ms").Replace(string(source))
	text = edited(t, text, "\nclients:\n", "\nclients:\n  - {id: kiosk, tenant: grace, secret: "+foreignSecret+", scopes: [turns, commands]}\n")
	return edited(t, text, edits...)
}

// regRenderer are the edits that have a tool render the presentation.
var regRenderer = []string{
	"list_bills, pay_bill]", "list_bills, pay_bill, render]",
	"\ntools:\n", "\ntools:\n" + `  - {name: render, tenant: mercy, risk: L0, input: {type: object, additionalProperties: true}, call: {http: {url: "${DEMO_HOSPITAL_URL}/render", timeout: 60s}}}` + "\n",
	"        presentation:\n", "        presentation:\n          tool: render\n",
}

// regStart uses the stand-in model if modelURL is empty.
func regStart(t *testing.T, modelURL string, edits ...string) *regSite {
	t.Helper()
	s := &regSite{}
	mux := http.NewServeMux()
	mux.HandleFunc("/", s.serveHospital)
	mux.HandleFunc("/v1/", s.serveModel)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	if modelURL == "" {
		modelURL = server.URL + "/v1"
	}
	config := harness.NewConfig(t, regCatalog(t, edits...), "DEMO_HOSPITAL_URL="+server.URL, "DEMO_CLIENT_SECRET="+kioskSecret,
		"DEMO_MODEL_URL="+modelURL, "DEMO_MODEL_KEY=a-key-for-the-model", "DEMO_MODEL="+standin.Name, "COUNTERSIGN_SKILLS=../../adapters/hospital/skills")
	s.site = &site{Node: config.Start(t), config: config}
	for name, text := range hospital.Documents() {
		harness.Must(s.As(kioskSecret).PutDocument(t.Context(), name, text))(t)
	}
	return s
}

func (s *regSite) serveHospital(w http.ResponseWriter, r *http.Request) {
	found, _ := s.wards.Load(r.Header.Get("Countersign-Subject"))
	ward, known := found.(*regWard)
	if !known || r.Method == http.MethodGet && ward.silent.Load() {
		w.WriteHeader(http.StatusServiceUnavailable)
	} else if handler, ok := ward.instead.Load(r.URL.Path); ok {
		handler.(http.HandlerFunc)(w, r)
	} else {
		ward.ServeHTTP(w, r)
	}
}

func (s *regSite) serveModel(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // Part of a prompt has still been disclosed.
	var prompt strings.Builder
	_ = r.Header.Write(&prompt)
	s.prompts.Store(prompt.String()+string(body), true)
	r.Body = io.NopCloser(bytes.NewReader(body))
	standin.Model{}.ServeHTTP(w, r)
}

func (s *regSite) steps(t *testing.T, traceID string) []contracts.Step {
	t.Helper()
	return stepsOf(t, s.As(kioskSecret), traceID)
}

// each runs a case in both languages at once, with a new patient for each.
func (s *regSite) each(t *testing.T, name string, run func(*testing.T, *regPatient)) {
	t.Helper()
	for _, words := range regLanguages {
		t.Run(name+"/"+words.language, func(t *testing.T) {
			t.Parallel()
			run(t, s.admit(t, words, hospital.Options{}))
		})
	}
}

func (w *regWard) ask(t *testing.T, method, path string, body any) []byte {
	t.Helper()
	answer := httptest.NewRecorder()
	w.ServeHTTP(answer, httptest.NewRequestWithContext(t.Context(), method, path, strings.NewReader(asText(t, body))))
	if answer.Code != http.StatusOK {
		t.Fatalf("the hospital answered %d %s", answer.Code, answer.Body)
	}
	return answer.Body.Bytes()
}

func (w *regWard) fault(t *testing.T, operation hospital.Operation, fault hospital.Fault) {
	t.Helper()
	w.ask(t, http.MethodPost, "/faults", hospital.FaultRequest{Operation: operation, Fault: fault})
}

// ledger gives each write as its operation and its slot or bill, such as "hold s-1".
func (w *regWard) ledger(t *testing.T) (lines []string) {
	t.Helper()
	var entries []hospital.LedgerEntry
	harness.Check(t, json.Unmarshal(w.ask(t, http.MethodGet, "/ledger", nil), &entries))
	for _, e := range entries {
		lines = append(lines, string(e.Operation)+" "+e.SlotID+e.BillID)
	}
	return lines
}
