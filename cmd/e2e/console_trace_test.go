package e2e

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/adapters/hospital"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

var replayTraceLink = regexp.MustCompile(`href="/console/traces/([0-9a-f]{32})"`)

func replayPath(id string) string { return "/console/traces/" + id }

// replayPart is the text of a page from one mark in its markup to another.
func replayPart(t *testing.T, page wireAnswer, from, to string) string {
	t.Helper()
	_, rest, found := strings.Cut(page.body, from)
	if !found {
		t.Fatalf("the page lacks %s: %s", from, consoleText(page))
	}
	part, _, _ := strings.Cut(rest, to)
	return consoleText(wireAnswer{body: part})
}

func replayListed(page wireAnswer) (ids []string) {
	for _, link := range replayTraceLink.FindAllStringSubmatch(page.body, -1) {
		ids = append(ids, link[1])
	}
	return ids
}

// reveal returns the query that shows a trace's content.
func (u consoleUser) reveal(id string) string {
	u.t.Helper()
	answer := u.post(replayPath(id)+"/reveal", nil)
	answer.expect(u.t, http.StatusSeeOther)
	return "?reveal=" + harness.Must(url.Parse(answer.header.Get("Location")))(u.t).Query().Get("reveal")
}

func replayReveals(t *testing.T, reader contracts.Client, id string) int {
	t.Helper()
	return len(slices.DeleteFunc(stepsOf(t, reader, id), func(step contracts.Step) bool { return step.Type != "security.revealed" }))
}

func TestConsole_ReplaysABooking(t *testing.T) {
	t.Parallel()
	s := regStart(t, "", "    kind: openai\n", "    kind: openai\n    price: {input: 1000, output: 2000}\n")
	p := s.admit(t, regLanguages[1], hospital.Options{})
	list, booking := p.reachBooking()
	done := p.say(p.yes)
	analyst, reader := consoleSignIn(t, s.URL, kioskSecret), s.User(kioskSecret, contracts.TokenRequest{User: "reader", Scopes: []string{"traces"}})
	path, chosen := replayPath(booking.TraceID), list.Candidates[1].Label

	hidden := analyst.get(path)
	expectMentions(t, consoleText(hidden), "book SUCCEEDED", "Catalog version 1", "Chain verifies", "Confirmed in words, through kiosk", "Hidden",
		"Input", "Model", "Tools", "Presentation", "Confirmation", "Execution")
	expectSilentOn(t, consoleText(hidden), p.name, p.second, regAttribute, chosen)
	regExpectInOrder(t, replayListed(hidden), list.TraceID, done.TraceID)

	query := analyst.reveal(booking.TraceID)
	page := analyst.get(path + query)
	expectMentions(t, replayPart(t, page, "The model said", "</div>"), "I found some appointments.", "In an earlier turn")
	expectMentions(t, replayPart(t, page, "The user saw", "</div>"), booking.Summary)
	expectMentions(t, replayPart(t, page, "Who confirmed", "</div>"), p.name+": “confirm”")
	expectMentions(t, replayPart(t, page, "The system answered", "</div>"), list.slot(2), "HTTP 20")

	steps := stepsOf(t, reader, booking.TraceID)
	at := func(eventType, command string) wireAnswer {
		i := slices.IndexFunc(steps, func(step contracts.Step) bool { return step.Type == eventType && step.CommandID == command })
		return analyst.get(fmt.Sprintf("%s/step%s&step=%d", path, query, i+1))
	}
	task := func(page wireAnswer) string { return replayPart(t, page, `id="task"`, "</section>") }
	commands := func(page wireAnswer) string { return replayPart(t, page, `id="commands"`, `id="snapshot"`) }
	screen := func(page wireAnswer) string { return replayPart(t, page, `id="screen"`, "</section>") }

	first := at("turn.started", "")
	expectMentions(t, task(first), "State CHOOSING", "respiratory")
	expectMentions(t, commands(first), "No command")
	expectMentions(t, replayPart(t, first, `id="snapshot"`, "</section>"), "No. 2 "+chosen)
	expectMentions(t, screen(first), "user: "+p.search, "new user: "+p.second)
	expectSilentOn(t, screen(first), booking.Summary, "new agent")
	expectMentions(t, task(at("task.chosen", "")), "CHOOSING → HOLDING", "Choice new: "+chosen)
	confirmed := at("command.confirmed", booking.CommandID)
	expectMentions(t, commands(confirmed), "PREPARED → CONFIRMED")
	expectMentions(t, screen(confirmed), booking.Summary, "new user: confirm")
	expectMentions(t, commands(at("command.succeeded", booking.CommandID)), "EXECUTING → SUCCEEDED")

	// One reveal is one record in each trace that it took content from, however far its reader scrubs.
	for _, id := range []string{list.TraceID, booking.TraceID, done.TraceID} {
		if got := replayReveals(t, reader, id); got != 1 {
			t.Errorf("%s records %d reveals, want 1", id, got)
		}
	}

	var used contracts.Usage
	for _, step := range regOfKind(stepsOf(t, reader, list.TraceID), contracts.KindModel) {
		call := harness.Must(contracts.Decode[contracts.TurnEnded](contracts.Frame{Data: step.Details}))(t).Usage
		used.InputTokens, used.OutputTokens = used.InputTokens+call.InputTokens, used.OutputTokens+call.OutputTokens
	}
	expectMentions(t, replayPart(t, analyst.get(replayPath(list.TraceID)), `lane Model`, "</div>"),
		fmt.Sprintf("%d + %d tokens · %g USD", used.InputTokens, used.OutputTokens, float64(used.InputTokens+2*used.OutputTokens)/1000))
	expectMentions(t, consoleText(analyst.get(replayPath(done.TraceID))), "book SUCCEEDED", "Confirmed in words")

	find := func(id string) wireAnswer {
		return analyst.follow(analyst.post("/console/traces", url.Values{"id": {id}}))
	}
	for id, want := range map[string]string{
		" " + strings.ToUpper(booking.TraceID) + "\n": booking.TraceID, "00-" + list.TraceID + "-00f067aa0ba902b7-01": list.TraceID,
		`"` + booking.CommandID + `"`: booking.TraceID, done.TurnID: done.TraceID,
	} {
		expectMentions(t, consoleText(find(id)), "Trace "+want)
	}
	regExpectInOrder(t, replayListed(find(p.conversation)), list.TraceID, booking.TraceID, done.TraceID)

	for filter, want := range map[contracts.TraceFilter][]string{
		{Agent: "registration", State: "completed"}: {done.TraceID, booking.TraceID, list.TraceID},
		{Agent: "registration", Tool: "book"}:       {booking.TraceID},
		{Agent: "other", Tool: "book"}:              nil,
		{Agent: "other"}:                            nil,
		{Tool: "find_slots"}:                        {list.TraceID},
	} {
		replayExpectFound(t, reader, filter, want...)
	}
}

func replayExpectFound(t *testing.T, reader contracts.Client, filter contracts.TraceFilter, want ...string) {
	t.Helper()
	var got []string
	for _, item := range harness.Must(reader.Traces(t.Context(), filter, contracts.Page{}))(t).Items {
		got = append(got, item.TraceID)
	}
	if !slices.Equal(got, want) {
		t.Errorf("%+v finds %q, want %q", filter, got, want)
	}
}

// replayOutcomes makes a command in each lasting state but success, on a site with replayCatalog.
func replayOutcomes(t *testing.T, s *site) map[contracts.State]contracts.Command {
	t.Helper()
	user := s.User(kioskSecret, contracts.TokenRequest{User: "Subject-Under-Seal", DeviceID: "kiosk-7"})
	book := func(slot string) contracts.Command { return prepare(t, user, "book", `{"slotId":"`+slot+`"}`) }
	made := map[contracts.State]contracts.Command{contracts.StateExpired: prepare(t, user, "brief", `{}`), contracts.StatePrepared: book("s-1")}
	made[contracts.StateRejected] = harness.Must(user.Reject(t.Context(), book("s-2").CommandID, contracts.RejectRequest{Reason: "Too early."}))(t)
	s.downstream.On("/book", harness.Answer(http.StatusConflict, `{"error":"taken"}`))
	made[contracts.StateFailed] = confirm(t, user, book("s-3"))
	s.downstream.On("/book", harness.HangUp)
	made[contracts.StateUnknown] = confirm(t, user, book("s-4"))
	harness.Eventually(t, "the expiry is recorded", func() bool {
		return len(stepsOf(t, s.As(operatorSecret), made[contracts.StateExpired].TraceID)) == 2
	})
	return made
}

func replayCatalog(t *testing.T) string {
	return edited(t, usualCatalog, "[find, hold, book]", "[find, hold, book, brief]",
		`    status: {http: {url: "${DOWNSTREAM}/status/{commandId}"}, every: 200ms}`+"\n",
		`  - {name: brief, tenant: mercy, risk: L2, confirmWithin: 1s, input: {type: object}, call: {http: {url: "${DOWNSTREAM}/brief"}}}`+"\n")
}

func TestConsole_FiltersTracesAndTellsOutcomesApart(t *testing.T) {
	t.Parallel()
	s := newSite(t, replayCatalog(t))
	made, analyst := replayOutcomes(t, s), consoleSignIn(t, s.URL, analystSecret)
	other := prepare(t, s.patient("patient-2"), "hold", `{"slotId":"s-9"}`)
	filter := func(form url.Values) []string { return replayListed(analyst.follow(analyst.post("/console/", form))) }

	for state, want := range map[contracts.State][2]string{
		contracts.StatePrepared: {"waiting", "Nobody yet"}, contracts.StateRejected: {"rejected", "Nobody. Rejected over the API"},
		contracts.StateExpired: {"expired", "It expired at"}, contracts.StateFailed: {"failed", "HTTP 409"},
		contracts.StateUnknown: {"unknown", "NO_CLEAR_ANSWER"},
	} {
		analyst.get(replayPath(made[state].TraceID)).expect(t, http.StatusOK,
			fmt.Sprintf(`</h1><span class="badge %s">%s<`, want[0], state), `<rect class="`+want[0]+`"`, want[1])
		regExpectSame(t, "the traces in "+string(state), filter(url.Values{"state": {string(state)}}), []string{made[state].TraceID})
	}
	replayExpectFound(t, s.As(analystSecret), contracts.TraceFilter{Tool: "book", State: "FAILED", DeviceID: "kiosk-7"}, made[contracts.StateFailed].TraceID)
	replayExpectFound(t, s.As(analystSecret), contracts.TraceFilter{Tool: "hold", State: "FAILED"})
	replayExpectFound(t, s.As(analystSecret), contracts.TraceFilter{Tool: "hold", DeviceID: "kiosk-7"})
	expectProblem(t, errorOf(s.As(analystSecret).Traces(t.Context(), contracts.TraceFilter{State: "DONE"}, contracts.Page{})), contracts.CodeInvalidArgument)

	tomorrow := time.Now().UTC().AddDate(0, 0, 1).Format("2006-01-02T15:04")
	regExpectSame(t, "the holds until tomorrow", filter(url.Values{"tool": {" hold "}, "to": {tomorrow}}), []string{other.TraceID})
	if got := filter(url.Values{"from": {tomorrow}}); got != nil {
		t.Errorf("tomorrow has %q", got)
	}
	analyst.get("/console/?from=noon").expect(t, http.StatusUnprocessableEntity, "from: must be a time")

	bySubject := analyst.post("/console/", url.Values{"subject": {"Subject-Under-Seal"}})
	if got := replayListed(analyst.follow(bySubject)); !slices.Contains(got, made[contracts.StateFailed].TraceID) || slices.Contains(got, other.TraceID) {
		t.Errorf("the subject has the traces %q", got)
	}
	expectSilentOn(t, bySubject.header.Get("Location")+s.Stderr.String(), "Under-Seal")

	harness.Must(s.As(adminSecret).PublishCatalog(t.Context(), edited(t, replayCatalog(t), "Hold a slot", "Keep a slot")))(t)
	later := prepare(t, s.patient("patient-2"), "hold", `{"slotId":"s-10"}`)
	analyst.get(replayPath(other.TraceID)).expect(t, http.StatusOK, "Catalog version 1<")
	analyst.get(replayPath(later.TraceID)).expect(t, http.StatusOK, "Catalog version 2<")

	position := stepsOf(t, s.As(operatorSecret), other.TraceID)[0].Position
	cliSQL(t, s.config.Database, fmt.Sprint("update countersign.events set at = at - interval '1 hour' where position = ", position))
	analyst.get(replayPath(other.TraceID)).expect(t, http.StatusOK, "Chain broken", fmt.Sprint("position ", position, "."))
	analyst.get(replayPath(later.TraceID)).expect(t, http.StatusOK, "Chain verifies")
}

func TestConsole_GuardsContentAndTenants(t *testing.T) {
	t.Parallel()
	const markup = `<img src=x onerror=alert(1)>`
	s := newSite(t, usualCatalog)
	s.downstream.On("/book", harness.Answer(http.StatusOK, `{"note":"result`+markup+`"}`))
	user := s.User(kioskSecret, contracts.TokenRequest{User: "name" + markup, DeviceID: "device" + markup})
	c := prepare(t, user, "book", `{"slotId":"slot`+markup+`"}`)
	analyst, operator, foreigner := consoleSignIn(t, s.URL, analystSecret), consoleSignIn(t, s.URL, operatorSecret), consoleSignIn(t, s.URL, foreignSecret)
	path := replayPath(c.TraceID)

	early := analyst.reveal(c.TraceID)
	confirm(t, user, c)
	harness.Check(t, user.ReportSteps(t.Context(), c.TraceID, contracts.ModelStep{Model: "model" + markup, Answer: "answer" + markup}))
	lapsed := analyst.get(path + early)
	lapsed.expect(t, http.StatusOK, "Content is hidden again")

	query := analyst.reveal(c.TraceID)
	page := analyst.get(path + query)
	for _, place := range []string{"result", "name", "device", "slot", "model", "answer"} {
		expectMentions(t, page.body, place+html.EscapeString(markup))
	}
	expectSilentOn(t, page.body+analyst.get("/console/?device="+url.QueryEscape("device"+markup)).body, "<img src=x")

	colleague := consoleSignIn(t, s.URL, s.User(analystSecret, contracts.TokenRequest{User: "colleague", Scopes: []string{"traces", "traces.content"}}).Credential)
	second := prepare(t, user, "hold", `{"slotId":"slot`+markup+`"}`)
	for _, hidden := range []wireAnswer{
		lapsed, analyst.get(path), analyst.get(path + query + "0"), analyst.get(replayPath(second.TraceID) + query),
		operator.get(path + query), colleague.get(path + query), colleague.get(path + "/step" + query),
	} {
		expectMentions(t, hidden.body, "Hidden")
		expectSilentOn(t, hidden.body, "result&lt;", "name&lt;", "slot&lt;", "answer&lt;")
	}
	operator.post(path+"/reveal", nil).expect(t, http.StatusForbidden, "traces.content")
	analyst.post(path+"/reveal", url.Values{"csrf": {""}}).expect(t, http.StatusForbidden)
	foreigner.post(path+"/reveal", nil).expect(t, http.StatusForbidden)
	foreigner.get(path+"/step"+query).expect(t, http.StatusForbidden)
	if got := replayReveals(t, s.As(operatorSecret), c.TraceID); got != 2 {
		t.Errorf("the trace records %d reveals, want 2", got)
	}

	unknown := foreigner.get(replayPath(strings.Repeat("a", 32)))
	unknown.expect(t, http.StatusNotFound, "32 hex digits")
	for _, id := range []string{c.TraceID, c.CommandID, "not-an-id", strings.Repeat("0", 32), "%00"} {
		if got := foreigner.get(replayPath(id)); got.status != unknown.status || got.body != unknown.body {
			t.Errorf("%s gets another page than an unknown id: %s", id, consoleText(got))
		}
	}
	foreigner.post("/console/traces", url.Values{"id": {"a name"}}).expect(t, http.StatusNotFound, "32 hex digits")
	expectSilentOn(t, foreigner.get("/console/").body, c.TraceID)

	harness.Must(s.As(operatorSecret).Erase(t.Context(), contracts.ErasureRequest{Subject: "name" + markup}))(t)
	erased := analyst.get(path + analyst.reveal(c.TraceID))
	erased.expect(t, http.StatusOK, "has destroyed content", ">Erased<", "Chain verifies")
	expectSilentOn(t, erased.body, "result&lt;", "name&lt;", "slot&lt;")
}

// replayLongTrace makes a trace of commands, reads and a backend's model calls.
func replayLongTrace(b testing.TB, steps int) (n *harness.Node, id string) {
	n = harness.NewConfig(b, usualCatalog, "DOWNSTREAM="+harness.NewDownstream(b).URL).Start(b)
	user, id := n.User(kioskSecret, contracts.TokenRequest{User: "patient-1"}), strings.Repeat("5", 32)
	inTrace := func(header http.Header) { header.Set("Traceparent", "00-"+id+"-00f067aa0ba902b7-01") }
	call := contracts.ModelStep{Model: "m", Prompt: []byte(`"` + strings.Repeat("word ", 400) + `"`), Answer: "Noted.", DurationMs: 3}
	for i := range steps / 25 {
		harness.Must(user.Prepare(b.Context(), fmt.Sprint(i), request("hold", fmt.Sprintf(`{"slotId":"s-%d"}`, i)), inTrace))(b)
		harness.Must(user.Call(b.Context(), "find", contracts.CallRequest{Arguments: []byte(`{}`)}, inTrace))(b)
		harness.Check(b, user.ReportSteps(b.Context(), id, slices.Repeat([]contracts.ModelStep{call}, 20)...))
	}
	return n, id
}

func TestConsole_ALongTraceIsListedInStretches(t *testing.T) {
	t.Parallel()
	n, id := replayLongTrace(t, 250)
	analyst := consoleSignIn(t, n.URL, analystSecret)
	analyst.get(replayPath(id)).expect(t, http.StatusOK, "Step 250 of 250", "Earlier steps")
	analyst.get(replayPath(id)+"?step=-4").expect(t, http.StatusOK, "Step 1 of 250", "Later steps")
	middle := analyst.get(replayPath(id) + "/step?step=101")
	middle.expect(t, http.StatusOK, `?step=100" data-step="100">Earlier`, `?step=201" data-step="201">Later`)
	expectSilentOn(t, middle.body, `data-step="99"`, `data-step="202"`)
}

func BenchmarkConsoleTrace(b *testing.B) {
	n, id := replayLongTrace(b, 5000)
	analyst := consoleSignIn(b, n.URL, analystSecret)
	for _, page := range [][2]string{{"open", ""}, {"revealed", analyst.reveal(id)}, {"step", "/step?step=2500"}} {
		b.Run(page[0], func(b *testing.B) {
			r := harness.Must(http.NewRequestWithContext(b.Context(), http.MethodGet, n.URL+replayPath(id)+page[1], nil))(b)
			r.Header.Set("Cookie", analyst.cookie)
			for b.Loop() {
				answerTo(b, http.DefaultTransport, r).expect(b, http.StatusOK, " of 500")
			}
		})
	}
}
