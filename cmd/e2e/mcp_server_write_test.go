package e2e

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func TestMCPWriteIsAskedSentOnceAndTraced(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	user := s.User(kioskSecret, contracts.TokenRequest{User: "patient-1", Organisation: "ward-7"})
	host := mcpConnect(t, user, mcpAccept)

	for _, tool := range []string{"book", "hold"} {
		r := host.invoke(tool, `{"slotId":"private-slot"}`).expect(t, contracts.StateSucceeded, "", `"result":{"ok":true}`, `"idempotentHit":false`)
		s.expectWrites(t, "/"+tool, 1)
		c := current(t, user, contracts.Command{CommandID: r.CommandID})
		if c.TraceID != r.TraceID || !slices.Contains(host.questions(), c.Summary) {
			t.Errorf("the user was asked %q about %+v", host.questions(), c)
		}
		steps := s.expectSteps(t, r.TraceID, "request.invoked", "command.prepared", "command.confirmed", "command.claimed", "command.succeeded")
		expectMentions(t, steps[0].Details, r.RequestID, r.CommandID, `"client":"kiosk"`, "userRef", "ward-7")
		expectMentions(t, steps[1].Details, r.RequestID)
		expectMentions(t, steps[2].Details, `"channel":"mcp"`)
		expectSilentOn(t, asText(t, steps), "private-slot", "patient-1")
	}

	r := host.call(contracts.CapabilityInvoke, `{"capabilityCode":"find"}`).expect(t, "", "", `"result":{"ok":true}`)
	expectMentions(t, s.expectSteps(t, r.TraceID, "tool.called")[0].Details, r.RequestID)
	if len(host.questions()) != 2 {
		t.Errorf("the user was asked %q, want one question for each write", host.questions())
	}
}

func TestFLOW09_OnlyAnExplicitYesSendsAWrite(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	user := s.patient("patient-1")
	wire, again := mcpRaw(t, user), mcpConnect(t, user, mcpAccept)
	for _, answer := range []string{
		`"result":{"action":"decline","content":{"confirm":true}}`, `"result":{"action":"cancel"}`,
		`"result":{"action":"accept","content":{"confirm":false}}`, `"result":{"action":"accept"}`,
		`"result":{"action":"accept","content":{}}`, `"result":{"action":"accept","content":{"confirm":"true"}}`,
		`"result":{"action":"approve","content":{"confirm":true}}`, `"result":null`, `"error":{"code":-32603,"message":"no screen"}`,
	} {
		for _, tool := range []string{"book", "hold"} {
			in := mcpInvocation(tool, slot(1))
			call := wire.ask(in)
			call.answer(wire, answer).expect(t, http.StatusAccepted)
			r := call.result().expect(t, contracts.StateRejected, contracts.ErrorNotConfirmed)
			s.expectSteps(t, r.TraceID, "request.invoked", "command.prepared", "command.rejected")
			again.invokeWith(in).expect(t, contracts.StateRejected, contracts.ErrorNotConfirmed, `"idempotentHit":true`)
		}
	}
	if len(again.questions()) > 0 {
		t.Errorf("the user was asked again: %q", again.questions())
	}
	unable := mcpConnect(t, user, nil)
	unable.invoke("hold", slot(1)).expect(t, contracts.StateRejected, contracts.ErrorElicitationRequired)
	unable.invoke("find", "{}").expect(t, "", "")
	s.expectSent(t)
}

func TestFLOW09_AQuestionNeverAnsweredEndsWithNoEffect(t *testing.T) {
	t.Parallel()
	s := newSite(t, edited(t, usualCatalog, bookWindow, "confirmWithin: 2s"))
	user := s.patient("patient-1")

	host := mcpRaw(t, user)
	call := host.ask(mcpInvocation("book", slot(1)))
	r := call.result().expect(t, contracts.StateExpired, contracts.CodeCommandExpired)
	call.accept(host).expect(t, http.StatusAccepted)
	s.expectSteps(t, r.TraceID, "request.invoked", "command.prepared", "command.expired")

	call = host.ask(mcpInvocation("hold", slot(1)))
	host.cancel(call.key)
	call.result().expect(t, contracts.StateRejected, contracts.ErrorNotConfirmed)

	var waiting []*mcpCall
	for i := range 32 {
		waiting = append(waiting, host.ask(mcpInvocation("hold", slot(i))))
	}
	other, oneMore := mcpConnect(t, user, mcpAccept), mcpInvocation("hold", slot(32))
	other.invokeWith(oneMore).expect(t, contracts.StatePrepared, contracts.CodeRateLimited)
	host.send(http.MethodDelete, "").expect(t, http.StatusNoContent)
	for _, call := range waiting {
		call.result().expect(t, contracts.StateRejected, contracts.ErrorNotConfirmed)
	}
	s.expectSent(t)
	sent := other.invokeWith(oneMore).expect(t, contracts.StateSucceeded, "")

	call = mcpRaw(t, user).ask(mcpInvocation("hold", slot(33)))
	if code := s.Stop(); code != 0 {
		t.Errorf("the node stopped with %d", code)
	}
	call.result().expect(t, contracts.StateRejected, contracts.ErrorNotConfirmed)
	s.expectSent(t, contracts.Command{CommandID: sent.CommandID})
}

func TestFLOW10_AKeyGivesItsOwnUserTheStoredResult(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	s.downstream.On("/book", harness.Answer(http.StatusOK, `{"booking":9007199254740993}`))
	user, in := s.patient("patient-1"), mcpInvocation("book", `{"slotId":"s-1","count":9007199254740995}`)
	host, again := mcpRaw(t, user), mcpConnect(t, user, mcpAccept)

	call := host.ask(in)
	again.invokeWith(in).expect(t, contracts.StatePrepared, contracts.ErrorAwaitingUser, `"idempotentHit":true`)
	call.accept(host).expect(t, http.StatusAccepted)
	first := call.result().expect(t, contracts.StateSucceeded, "", `{"booking":9007199254740993}`, `"idempotentHit":false`)
	expectMentions(t, call.question, "9007199254740995")
	expectMentions(t, s.downstream.Ledger("/book")[0].Body, "9007199254740995")

	in.Arguments = []byte(`{"count": 9007199254740995, "slotId": "s-1"}`)
	repeat := again.invokeWith(in).expect(t, contracts.StateSucceeded, "", first.CommandID, first.TraceID, "9007199254740993", `"idempotentHit":true`)
	expectMentions(t, asText(t, stepsOf(t, s.As(operatorSecret), first.TraceID)), first.RequestID, repeat.RequestID)

	foreign := mcpConnect(t, s.patient("patient-2"), nil).invokeWith(in)
	foreign.expect(t, contracts.StateRejected, contracts.ErrorElicitationRequired, `"idempotentHit":false`)
	expectSilentOn(t, foreign.text, first.CommandID, first.TraceID, "booking")

	in.Arguments = []byte(`{"slotId":"s-1","count":9007199254740996}`)
	again.invokeWith(in).expect(t, "", contracts.CodeIdempotencyKeyReused)
	in.IdempotencyKey = ""
	again.invokeWith(in).expect(t, "", contracts.CodeIdempotencyKeyRequired)
	if s.expectWrites(t, "/book", 1); len(again.questions()) > 0 {
		t.Errorf("the user was asked again: %q", again.questions())
	}

	s.downstream.On("/book", harness.HangUp)
	in = mcpInvocation("book", slot(2))
	for range 2 {
		again.invokeWith(in).expect(t, contracts.StateUnknown, contracts.ErrorOutcomeUnknown, "Do not try again")
	}
	again.invoke("book", slot(2)).expect(t, contracts.StateRejected, contracts.CodeEquivalentCommandOpen)
	s.expectWrites(t, "/book", 2)

	s.downstream.On("/book", harness.Answer(http.StatusConflict, `{}`))
	again.invoke("book", slot(3)).expect(t, contracts.StateFailed, "TOOL_REFUSED")
}

func TestFLOW11_NothingIsSentUnlessItsRecordIsStored(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	user := s.patient("patient-1")
	host := mcpConnect(t, user, mcpAccept)
	database := harness.Connect(t, s.config.Database)

	in := mcpInvocation("hold", slot(1))
	for i, unstorable := range []string{"request.invoked", "command.prepared", "command.confirmed"} {
		harness.Must(database.Exec(t.Context(), "alter table countersign.events add constraint broken check (type <> '"+unstorable+"') not valid"))(t)
		r := host.invokeWith(in)
		if r.ErrorCode != string(contracts.CodeInternal) && r.ErrorCode != string(contracts.CodeUnavailable) || len(host.questions()) != i/2 {
			t.Errorf("without %s: got %s after the questions %q", unstorable, r.text, host.questions())
		}
		if expectSilentOn(t, r.text, "broken", "events"); len(host.questions()) > 0 {
			expectMentions(t, r.text, "only with the same idempotencyKey")
		}
		s.expectSent(t)
		harness.Must(database.Exec(t.Context(), "alter table countersign.events drop constraint broken"))(t)
	}
	host.invokeWith(in).expect(t, contracts.StateSucceeded, "")
	s.expectWrites(t, "/hold", 1)
}

func TestFLOW16_UsersAtOnceKeepTheirOwnIdentities(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	echo := func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), "refuse") {
			w.WriteHeader(http.StatusConflict)
		}
		fmt.Fprintf(w, `{"for":%q}`, r.Header.Get("Countersign-User"))
	}
	s.downstream.On("/find", echo)
	s.downstream.On("/book", echo)
	name := func(i int) string { return fmt.Sprintf("private-%d-user", i) }
	hosts := make([]*mcpHost, 8)
	for i := range hosts {
		hosts[i] = mcpConnect(t, s.patient(name(i)), mcpAccept)
	}
	together(4*len(hosts), func(n int) {
		host, own := hosts[n/4], name(n/4)
		switch n % 4 {
		case 0:
			host.invoke("find", "{}").expect(t, "", "", own)
		case 1:
			host.invoke("find", `{"refuse":"`+own+`"}`).expect(t, "", contracts.CodeToolFailed)
		case 2:
			host.invoke("book", `{"slotId":"`+own+`"}`).expect(t, contracts.StateSucceeded, "", own)
		case 3:
			host.invoke("book", `{"slotId":"refuse `+own+`"}`).expect(t, contracts.StateFailed, "TOOL_REFUSED")
		}
	})
	s.expectWrites(t, "/book", 2*len(hosts))
	for _, received := range s.downstream.Ledger("/book") {
		expectMentions(t, received.Body, received.Header.Get("Countersign-User")+`"`)
	}
	for i, host := range hosts {
		for _, question := range host.questions() {
			if strings.Count(question, "private-") != strings.Count(question, name(i)) {
				t.Errorf("%s was asked %q", name(i), question)
			}
		}
		expectSilentOn(t, s.Stderr.String()+getText(t, s.URL+"/metrics"), name(i), host.credential, host.ID())
		expectSilentOn(t, asText(t, s.downstream.Ledger("")), host.credential)
	}
}
