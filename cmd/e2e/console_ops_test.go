package e2e

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/adapters/hospital"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

const (
	opsMarkup   = "<img src=x onerror=alert(1)>"
	chiefSecret = "chief-secret-0123456789"
)

var opsOlder = regexp.MustCompile(`rel="next" href="([^"]+)"`)

// opsSite has an operator who may see content, and a system that answers nothing clearly.
func opsSite(t *testing.T) *site {
	t.Helper()
	s := newSite(t, edited(t, usualCatalog, "clients:\n",
		"clients:\n  - {id: chief, tenant: mercy, secret: "+chiefSecret+", scopes: [operate, traces, traces.content, admin]}\n"))
	s.downstream.On("/book", harness.Answer(http.StatusBadGateway, "the gateway broke "+opsMarkup))
	s.downstream.On("/status", harness.Answer(http.StatusServiceUnavailable, "ask later "+opsMarkup))
	return s
}

func opsDoubt(t *testing.T, s *site, slot string) contracts.Command {
	t.Helper()
	patient := s.User(kioskSecret, contracts.TokenRequest{User: "patient-1", DeviceID: opsMarkup})
	c := confirm(t, patient, prepare(t, patient, "book", `{"slotId":"`+slot+`"}`))
	expectState(t, c, contracts.StateUnknown)
	return c
}

// opsRead expects a page in which no markup of a user's has survived, and returns its text.
func opsRead(t *testing.T, page wireAnswer, status int, words ...string) string {
	t.Helper()
	page.expect(t, status)
	expectSilentOn(t, page.body, "<img src=x")
	text := consoleText(page)
	expectMentions(t, text, words...)
	return text
}

func TestConsole_AnOperatorWeighsTheEvidenceAndResolves(t *testing.T) {
	t.Parallel()
	s := opsSite(t)
	doubt := opsDoubt(t, s, "slot-under-seal")
	path, chief, operator := "/console/commands/"+doubt.CommandID, consoleSignIn(t, s.URL, chiefSecret), consoleSignIn(t, s.URL, operatorSecret)
	sealed := []string{"slot-under-seal", "patient-1", "the gateway broke", "ask later"}
	chief.get("/console/commands").expect(t, http.StatusOK, path)

	expectSilentOn(t, opsRead(t, chief.get(path+"?do=reveal"), http.StatusOK, "HTTP 502", "Deadline", opsMarkup, "done twice", "may still be on its way"), sealed...)
	asked := operator.post(path, url.Values{"do": {"ask"}, "evidence": {"half a note"}})
	expectSilentOn(t, opsRead(t, asked, http.StatusOK, "settles nothing", "HTTP 503", "half a note", "needs the scope traces.content"), sealed...)
	expectSilentOn(t, opsRead(t, operator.post(path, url.Values{"do": {"reveal"}}), http.StatusForbidden, "traces.content"), sealed...)
	expectSilentOn(t, opsRead(t, chief.post(path, url.Values{"do": {"reveal", "hide"}}), http.StatusOK), sealed...)
	expectSame(t, replayReveals(t, s.As(operatorSecret), doubt.TraceID), 0)
	opsRead(t, chief.post(path, url.Values{"do": {"reveal", "ask"}}), http.StatusOK, append(sealed, "the gateway broke "+opsMarkup)...)
	expectSame(t, replayReveals(t, s.As(operatorSecret), doubt.TraceID), 1)

	finding := url.Values{"do": {"resolve"}, "evidence": {"</textarea>" + opsMarkup}}
	opsRead(t, operator.post(path, finding), http.StatusUnprocessableEntity, "SUCCEEDED or FAILED", "</textarea>"+opsMarkup)
	finding.Set("state", "FAILED")
	for _, action := range []string{"resolve", "reveal", "ask"} {
		chief.post(path, url.Values{"csrf": {operator.csrf}, "do": {action}, "state": {"SUCCEEDED"}, "evidence": {"forged"}}).expect(t, http.StatusForbidden)
	}
	opsRead(t, operator.follow(operator.post(path, finding)), http.StatusOK, "FAILED", "This was not done")
	late := url.Values{"do": {"resolve", "reveal"}, "state": {"SUCCEEDED"}, "evidence": {"a second opinion"}}
	opsRead(t, chief.post(path, late), http.StatusConflict, "a second opinion", "Evidence </textarea>"+opsMarkup)
	opsRead(t, chief.get("/console/commands"), http.StatusOK, "No command is in doubt")
	s.expectWrites(t, "/book", 1)
}

func TestConsole_OperationsPagesKeepToTheirScopeAndTenant(t *testing.T) {
	t.Parallel()
	s := opsSite(t)
	doubt := opsDoubt(t, s, "s-1")
	path, kiosk, foreign := "/console/commands/"+doubt.CommandID, consoleSignIn(t, s.URL, kioskSecret), consoleSignIn(t, s.URL, foreignSecret)
	for page, scope := range map[string]string{
		"/console/commands": "operate", path: "operate", "/console/security": "operate", "/console/health": "operate", "/console/usage": "operate",
		"/console/catalog": "operate", "/console/catalog/versions": "admin", "/console/catalog/versions/1": "admin", "/console/catalog/versions/new": "admin",
	} {
		opsRead(t, kiosk.get(page), http.StatusForbidden, "scope "+scope)
		consoleUser{t: t, url: s.URL}.get(page).expect(t, http.StatusSeeOther)
		if scope == "admin" {
			foreign.get(page).expect(t, http.StatusForbidden)
		}
	}
	finding := url.Values{"do": {"resolve"}, "state": {"FAILED"}, "evidence": {"none"}}
	kiosk.post(path, finding).expect(t, http.StatusForbidden)
	for _, answer := range []wireAnswer{foreign.get(path), foreign.post(path, finding), foreign.post(path, url.Values{"do": {"reveal", "ask"}}), foreign.get("/console/commands/no-id")} {
		expectSilentOn(t, opsRead(t, answer, http.StatusForbidden, "does not exist, or is not yours"), "s-1", "UNKNOWN")
	}
	opsRead(t, foreign.get("/console/commands"), http.StatusOK, "In doubt 0", "No command is in doubt")
	expectSilentOn(t, opsRead(t, foreign.get("/console/security"), http.StatusOK, "list catalogs"), "read backlog")
	opsRead(t, foreign.get("/console/security?type=security.trespassed"), http.StatusOK, "No such event")

	operator := consoleSignIn(t, s.URL, operatorSecret)
	opsRead(t, operator.get("/console/commands"), http.StatusOK, "In doubt 1")
	opsRead(t, operator.get("/console/security"), http.StatusOK, "read backlog", doubt.CommandID)
	expectSilentOn(t, opsRead(t, operator.get("/console/security?type=security.trespassed"), http.StatusOK, doubt.CommandID), "read backlog", "kiosk")
	for _, query := range []string{"commands?state=SUCCEEDED", "commands?cursor=x", "security?cursor=x", "security?type=%00", "usage?month=May", "usage?month=0001-01"} {
		operator.get("/console/"+query).expect(t, http.StatusUnprocessableEntity)
	}
}

func TestConsole_PendingCommandsAndSecurityEventsArePaged(t *testing.T) {
	t.Parallel()
	const many = 53
	s := opsSite(t)
	patient := s.patient("patient-1")
	for i := range many {
		c := prepare(t, patient, "book", fmt.Sprintf(`{"slotId":"s-%d"}`, i))
		harness.Must(s.As(chiefSecret).Evidence(t.Context(), c.CommandID, contracts.EvidenceRequest{Content: true}))(t)
	}
	operator := consoleSignIn(t, s.URL, operatorSecret)
	for path, link := range map[string]string{"/console/commands?state=PREPARED": "/console/commands/", "/console/security?type=security.revealed": "/console/traces/"} {
		first := operator.get(path)
		second := operator.get(html.UnescapeString(opsOlder.FindStringSubmatch(first.body)[1]))
		expectSame(t, []int{strings.Count(first.body, link), strings.Count(second.body, link)}, []int{50, many - 50})
		expectSilentOn(t, opsRead(t, second, http.StatusOK, "Back to the newest"), "Older")
	}
	opsRead(t, operator.get("/console/commands"), http.StatusOK, "To be confirmed 53")

	opsRead(t, operator.get("/console/health"), http.StatusOK, "Follower views", "no model provider")
	opsHaltViews(t, s)
	prepare(t, patient, "book", `{"slotId":"unseen"}`)
	opsRead(t, operator.get("/console/health"), http.StatusOK, "Follower views 1 event behind Catching up")
}

// opsBusyDay has four patients stop at four stages, under a budget.
func opsBusyDay(t *testing.T) *regSite {
	t.Helper()
	s := regStart(t, "", "\nproviders:\n", "\ntenants: [{name: mercy, budget: {day: {tokens: 90000}, month: {cost: 2}}}]\nproviders:\n",
		"    kind: openai\n", "    kind: openai\n    price: {input: 30, output: 90}\n", "operate, documents]", "operate, documents, admin]",
		"scopes: [turns, commands]}", "scopes: [operate]}")
	admit := func() *regPatient { return s.admit(t, regLanguages[1], hospital.Options{}) }
	admit()
	admit().say(regLanguages[1].search)
	admit().reachBooking()
	booker := admit()
	_, booking := booker.reachBooking()
	expectState(t, confirm(t, booker.Client, booking), contracts.StateSucceeded)
	booker.expectTask(contracts.TaskCompleted)
	booker.say(booker.search)
	return s
}

func TestConsole_UsageTheFunnelAndProvidersShowWhatHappened(t *testing.T) {
	t.Parallel()
	s := opsBusyDay(t)
	operator, foreign := consoleSignIn(t, s.URL, kioskSecret), consoleSignIn(t, s.URL, foreignSecret)
	report := harness.Must(s.As(kioskSecret).Usage(t.Context(), contracts.UsageFilter{Tenant: "mercy", By: []string{"day"}}))(t)
	day := report.Models[0]
	page := operator.get("/console/usage")
	opsRead(t, page, http.StatusOK, "registration", "Opened 4 100% Searched 3 75% Chose 2 50% Asked to confirm 2 50% Completed 1 25%",
		fmt.Sprintf("%d%% of 90,000", report.Budgets[0].Tokens/900), "Daily budget now: 90,000", day.Day+": "+day.Cost+" USD", fmt.Sprint(day.Day, " ", day.Attempts))
	expectMentions(t, page.body, `<rect width="25.00%"`)
	opsRead(t, operator.get("/console/health"), http.StatusOK, "main", "Answering")
	opsRead(t, operator.get("/console/catalog"), http.StatusOK, "Task registration Search find_slots Present A view Hold hold_slot Confirm book", "${DEMO_MODEL}")
	for _, empty := range []wireAnswer{operator.get("/console/usage?month=2020-02"), foreign.get("/console/usage")} {
		opsRead(t, empty, http.StatusOK, "None in this month", "No conversation was opened")
	}
	opsRead(t, foreign.get("/console/health"), http.StatusOK, "no model provider")
	opsRead(t, foreign.get("/console/catalog"), http.StatusOK, "no agent", "no tool")
}

// opsHaltViews keeps the views from moving until the test ends.
func opsHaltViews(t *testing.T, s *site) {
	t.Helper()
	holder := harness.Connect(t, s.config.Database)
	harness.Must(holder.Exec(t.Context(), "begin; lock countersign.activity in share mode"))(t)
}

func useEveryOversightRoute(t *testing.T, admin, operator contracts.Client, commandID string) {
	t.Helper()
	ctx := t.Context()
	harness.Must(operator.Evidence(ctx, commandID, contracts.EvidenceRequest{Ask: true}))(t)
	harness.Must(operator.Backlog(ctx))(t)
	harness.Must(operator.SecurityEvents(ctx, "", contracts.Page{Limit: 1}))(t)
	harness.Must(operator.Funnel(ctx, "", ""))(t)
	harness.Must(operator.CatalogOutline(ctx))(t)
	harness.Must(admin.CatalogVersions(ctx, contracts.Page{Limit: 1}))(t)
	text := harness.Must(admin.CatalogText(ctx, 2))(t)
	for _, source := range []string{text.Source, "tools: 1"} {
		harness.Must(admin.CheckCatalog(ctx, contracts.CatalogCheckRequest{Source: source}))(t)
	}
	expectProblem(t, errorOf(admin.ReviseCatalog(ctx, text.Source, text.Digest)), contracts.CodeCatalogChanged)
}
