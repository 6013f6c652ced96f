package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func TestHTTP_MetricsCountAndNameNobody(t *testing.T) {
	t.Parallel()
	s, _ := newSiteOnNATS(t, usualCatalog)
	w := httpWatch(t, s)
	w.downstream.On("/hold", harness.HangUp)
	patient := w.user(kioskSecret, contracts.TokenRequest{User: "patient-1", DeviceID: "device-1"})
	booked := confirm(t, patient, prepare(t, patient, "book", `{"slotId":"s-1"}`))
	expectState(t, prepare(t, patient, "hold", `{"slotId":"s-2"}`), contracts.StateUnknown)
	harness.Must(patient.Call(t.Context(), "find", contracts.CallRequest{}))(t)
	w.send("wrong", "GET /v2/commands/"+booked.CommandID, "")
	w.send("", "GET /patient-1", "")

	var page string
	for _, line := range []string{
		`countersign_events_total{type="command.prepared"} 2`, `countersign_events_total{type="command.succeeded"} 1`,
		`countersign_events_total{type="command.doubted"} 1`, `countersign_unknown_commands 1`,
		`countersign_request_seconds_count{operation="prepare",status="201"} 2`,
		`countersign_request_seconds_count{operation="confirm",status="200"} 1`,
		`countersign_request_seconds_count{operation="getCommand",status="401"} 1`,
		`countersign_tool_call_seconds_count{delivery="answered",kind="read"} 1`,
		`countersign_tool_call_seconds_count{delivery="answered",kind="write"} 1`,
		`countersign_tool_call_seconds_count{delivery="in_doubt",kind="write"} 1`,
		`countersign_follower_lag_events{follower="facts"} 0`, `countersign_follower_lag_events{follower="views"} 0`,
	} {
		harness.Eventually(t, "the metrics show "+line, func() bool {
			page = w.send("", "GET /metrics", "").body
			return strings.Contains(page, "\n"+line+"\n")
		})
	}
	expectSilentOn(t, page, "mercy", "patient-1", "device-1", "kiosk", `"book"`, booked.CommandID)
}

func TestHTTP_AFullToolAsksToRetryLater(t *testing.T) {
	t.Parallel()
	w := newHTTPSite(t, strings.Replace(usualCatalog, `call: {http: {url: "${DOWNSTREAM}/find"}}`,
		"concurrency: 1\n    "+`call: {http: {url: "${DOWNSTREAM}/find", timeout: 5m}}`, 1))
	held, release := harness.Held(harness.Answer(http.StatusOK, "{}"))
	defer release()
	w.downstream.On("/find", held)
	first := make(chan error, 1)
	go func() {
		_, err := w.As(kioskSecret).Call(t.Context(), "find", contracts.CallRequest{})
		first <- err
	}()
	harness.Eventually(t, "the tool is busy", func() bool { return len(w.downstream.Ledger("/find")) == 1 })
	w.send(kioskSecret, "POST /v2/tools/find/calls", "").expectProblem(t, contracts.CodeRateLimited, "").expectHeader(t, "Retry-After", "1")
	release()
	harness.Check(t, <-first)
}

// httpCutDatabase shuts the node out of its database, until the returned function is called.
func httpCutDatabase(t *testing.T, database string) (restore func()) {
	admin := harness.Must(url.Parse(database))(t)
	name := admin.Path[1:]
	admin.Path = "/postgres"
	cliSQL(t, admin.String(), "alter database "+name+" allow_connections false")
	harness.Eventually(t, "no connection is left", func() bool {
		return len(cliSQL(t, admin.String(), "select pg_terminate_backend(pid)::text from pg_stat_activity where datname = '"+name+"'")) == 0
	})
	return func() { cliSQL(t, admin.String(), "alter database "+name+" allow_connections true") }
}

func TestHTTP_FailuresAreAnsweredAndLoggedWithoutContent(t *testing.T) {
	t.Parallel()
	const private = "private-text"
	w := newHTTPSite(t, strings.ReplaceAll(usualCatalog, `/find"`, `/find?key=`+private+`"`))
	for _, path := range []string{"/find", "/book", "/status"} {
		w.downstream.On(path, harness.Answer(http.StatusInternalServerError, private))
	}
	patient := w.user(kioskSecret, contracts.TokenRequest{User: private + "-user", Subject: private + "-subject"})
	const arguments = `{"slotId":"` + private + `"}`
	expectState(t, confirm(t, patient, prepare(t, patient, "book", arguments)), contracts.StateUnknown)
	harness.Eventually(t, "the status tool has failed", func() bool { return len(w.downstream.Ledger("/status")) > 1 })
	w.send("", "GET /readyz", "").expect(t, http.StatusOK)
	answers := []wireAnswer{
		w.send(patient.Credential, "POST /v2/tools/find/calls", `{"arguments":`+arguments+`}`).expectProblem(t, contracts.CodeToolFailed, "status 500"),
		w.send(patient.Credential, "POST /v2/commands", `{"tool":`+private).expectProblem(t, contracts.CodeMalformedRequest, ""),
		w.send(patient.Credential, "POST /v2/commands", `{"tool":"book","arguments":{"slotId":["`+private+`"]}}`).expectProblem(t, contracts.CodeInvalidArgument, ""),
		w.send(private, "GET /v2/tools", "").expectProblem(t, contracts.CodeUnauthenticated, ""),
		w.send(adminSecret, "PUT /v2/catalog", `{"source":"clients: [{secret: `+private+`}]"}`).expectProblem(t, contracts.CodeInvalidArgument, ""),
	}

	restore := httpCutDatabase(t, w.config.Database)
	for _, answer := range []wireAnswer{
		w.send("", "GET /readyz", ""),
		w.send(patient.Credential, "POST /v2/commands", `{"tool":"hold","arguments":`+arguments+`}`),
		w.send(operatorSecret, "GET /v2/traces?subject="+private, ""),
	} {
		answer.expectProblem(t, contracts.CodeUnavailable, "").expectHeader(t, "Retry-After", "1")
		answers = append(answers, answer)
	}
	w.send("", "GET /healthz", "").expect(t, http.StatusOK)
	cliExpectText(t, w.send("", "GET /metrics", "").body, "countersign_unknown_commands NaN")
	restore()
	harness.Eventually(t, "the node is ready again", func() bool { return w.send("", "GET /readyz", "").status == http.StatusOK })

	w.Stop()
	for _, answer := range answers {
		expectSilentOn(t, answer.body, private, "127.0.0.1", "SQLSTATE")
	}
	log := w.Stdout.String() + w.Stderr.String()
	cliExpectText(t, log, `"code":"TOOL_FAILED"`, `"route":"GET /v2/traces"`)
	expectSilentOn(t, log, private, patient.Credential, "secret-0123456789")
}
