package e2e

import (
	"encoding/json"
	"net/http"
	"slices"
	"testing"

	"github.com/countersign-engine/countersign/adapters/hospital"
	"github.com/countersign-engine/countersign/adapters/localpg/pgtest"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func TestREG14_REG16_REG19_TheRegistrationAgentBooksOverMCP(t *testing.T) {
	t.Parallel()
	s := regStart(t, "", regCatalog(t), regPatiently(t, hospital.CatalogOverMCP()), "tool: book, timeout: 60s", "tool: book, timeout: 5s")
	each := func(name string, run func(*testing.T, *regPatient)) {
		s.each(t, name, func(t *testing.T, p *regPatient) {
			for _, path := range []string{"/slots/search", "/holds", "/releases", "/bookings"} {
				p.ward.instead.Store(path, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Errorf("%s was called over HTTP", path) }))
			}
			p.ward.instead.Store("/mcp", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				expectSilentOn(t, asText(t, r.Header), p.Credential)
				p.ward.ServeHTTP(w, r)
			}))
			run(t, p)
		})
	}
	each("booked", func(t *testing.T, p *regPatient) {
		list, booking := p.reachBooking()
		p.expectReadOut(list)
		expectMentions(t, p.say(p.yes).Text, p.in("办理成功", "All done"))
		p.expectLedger("hold "+list.slot(2), "book "+list.slot(2))
		expectMentions(t, asText(t, s.steps(t, booking.TraceID)), "POST ${DEMO_HOSPITAL_URL}/mcp", "tools/call", "bookingId")
	})
	each("a taken slot, and then a rejection", func(t *testing.T, p *regPatient) {
		list := p.say(p.search)
		p.ward.ask(t, http.MethodPost, "/faults/take", hospital.TakeRequest{SlotID: list.slot(2)})
		fresh := p.say(p.second)
		expectState(t, fresh.commands[0], contracts.StateFailed)
		expectSilentOn(t, asText(t, fresh.Candidates), list.slot(2))
		expectState(t, p.say(p.second).prepared, contracts.StatePrepared)
		expectState(t, p.say(p.no).commands[0], contracts.StateRejected)
		p.expectLedger("hold "+list.slot(2), "hold "+fresh.slot(2), "release "+fresh.slot(2))
	})
	each("a timeout that status settles", func(t *testing.T, p *regPatient) {
		list, booking := p.reachBooking()
		p.ward.fault(t, hospital.OperationBook, hospital.FaultCommitThenHang)
		confirm(t, p.Client, booking)
		expectMentions(t, awaitState(t, p.Client, booking.CommandID, contracts.StateSucceeded).Result, "bookingId")
		expectMentions(t, asText(t, s.steps(t, booking.TraceID)), "UNKNOWN", "timed_out", "book_status")
		p.expectTask(contracts.TaskCompleted)
		p.expectLedger("hold "+list.slot(2), "book "+list.slot(2))
	})
}

func TestCLI_TheDemoCanReachItsHospitalOverMCP(t *testing.T) {
	t.Parallel()
	demo := harness.Launch(t, nil, "demo", "--data", pgtest.Dir(t), "--listen", "127.0.0.1:0", "--json", "--mcp")
	cliAwaitLine(t, demo)
	var ready struct{ URL, ClientSecret string }
	harness.Check(t, json.Unmarshal([]byte(demo.Stdout.String()), &ready))
	kiosk := contracts.Client{URL: ready.URL, Credential: ready.ClientSecret}
	found := harness.Must(kiosk.Call(t.Context(), "find_slots", contracts.CallRequest{Arguments: regCriteria("respiratory")}))(t)
	expectMentions(t, asText(t, stepsOf(t, kiosk, found.TraceID)), "POST ${DEMO_HOSPITAL_URL}/mcp", "Dr. Bravo")
}

func TestToolTryShowsAnMCPCallAndJudgesItsResponse(t *testing.T) {
	t.Parallel()
	try := []string{"tool", "try", "book", "--arguments", `{"n": 9007199254740993}`, "--catalog", harness.File(t, `
tools:
  - name: book
    tenant: mercy
    risk: L2
    input: {type: object, properties: {n: {type: integer}}}
    call: {mcp: {url: "https://his.example/mcp", tool: reserve}}
    status: {mcp: {url: "https://his.example/mcp", tool: lookup}}
`)}
	for want, more := range map[string][]string{
		`"params":{"name":"reserve","arguments":{"n":9007199254740993}}`: nil,
		`"name":"lookup","arguments":{"commandId":`:                      {"--part", "status"},
		"{\"n\":1}\nThe command is SUCCEEDED.":                           {"--answer", `{"id": "x", "result": {"structuredContent": {"n": 1}}}`},
		"response.isError true\nresponse.body    \"Full\"":               {"--answer", `{"content": [{"type": "text", "text": "Full"}], "isError": true}`},
		"The command is FAILED.":                                         {"--answer", `{"error": {"code": -32602, "message": "Unknown tool"}}`},
		"The command is UNKNOWN.":                                        {"--answer", `{"n": 1}`},
	} {
		run := harness.Launch(t, nil, slices.Concat(try, more)...)
		if exit := run.Wait(); exit != 0 {
			t.Errorf("%v: the exit code is %d: %s", more, exit, run.Stderr.String())
		}
		expectMentions(t, run.Stdout.String(), want)
	}
}
