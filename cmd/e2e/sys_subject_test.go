package e2e

import (
	"encoding/base64"
	"encoding/json"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func TestSYS07_AParentBooksForOneChildAndATokenForAnotherCannotTouchIt(t *testing.T) {
	t.Parallel()
	s := sysSite(t, sysCatalog)
	forChild := func(child string) contracts.Client {
		return s.User(kioskSecret, contracts.TokenRequest{User: "parent-1", Subject: child, DeviceID: "lobby"})
	}
	first, second := forChild("child-1"), forChild("child-2")
	prepared := harness.Must(first.Prepare(t.Context(), "key-1", request("book", `{"slotId":"s-1"}`)))(t)
	if !strings.Contains(prepared.Summary, "child-1") {
		t.Errorf("the summary %q does not name the child", prepared.Summary)
	}
	expectOutOfReach := func() {
		t.Helper()
		for _, other := range []contracts.Client{second, forChild("parent-1")} {
			expectProblem(t, errorOf(other.Command(t.Context(), prepared.CommandID)), contracts.CodeForbidden)
			expectProblem(t, errorOf(tryConfirm(t, other, prepared)), contracts.CodeForbidden)
			expectProblem(t, errorOf(other.Reject(t.Context(), prepared.CommandID, contracts.RejectRequest{})), contracts.CodeForbidden)
			expectProblem(t, errorOf(other.Undo(t.Context(), prepared.CommandID, "key-1")), contracts.CodeForbidden)
			if list := harness.Must(other.Commands(t.Context(), "", contracts.Page{}))(t); len(list.Items) > 0 {
				t.Errorf("another subject's token lists %+v", list.Items)
			}
		}
	}
	expectOutOfReach()
	s.expectWrites(t, "", 0)

	expectState(t, confirm(t, first, prepared), contracts.StateSucceeded)
	expectOutOfReach()
	s.expectWrites(t, "", 1)
	if sent := s.downstream.Ledger("/book")[0].Header; sent.Get("Countersign-Subject") != "child-1" || sent.Get("Countersign-User") != "parent-1" {
		t.Errorf("the downstream received %v", sent)
	}

	sibling := harness.Must(second.Prepare(t.Context(), "key-1", request("book", `{"slotId":"s-1"}`)))(t)
	if sibling.CommandID == prepared.CommandID || !strings.Contains(sibling.Summary, "child-2") {
		t.Errorf("the same key for the other child gave %+v", sibling)
	}
	expectState(t, confirm(t, second, sibling), contracts.StateSucceeded)
}

func TestSYS07_AttributesReachExpressionsAndNothingThatIsKeptInClear(t *testing.T) {
	t.Parallel()
	p := sysTwoNodes(t, edited(t, sysCatalog,
		"description: Book a slot", `summary: '"Book " + args.slotId + " for " + attributes.name'`,
		"[subject, args.slotId]", "[attributes.hisId, args.slotId]",
		`/book", timeout: 1m`, `/book/{attributes.hisId}", body: '{"patient": attributes.hisId}', timeout: 1m`))
	mint := func(attributes string) contracts.Client {
		return p.User(kioskSecret, contracts.TokenRequest{User: "parent-1", Subject: "child-1", DeviceID: "lobby", Attributes: json.RawMessage(attributes)})
	}
	parent := mint(`{"name": "PRIVATE-name", "hisId": "PRIVATE-id", "PRIVATE-key": 1}`)
	prepared := prepare(t, p.elsewhere(parent), "book", sysBooking("s-1"))
	booked := confirm(t, mint(`{"name": "other", "hisId": "other"}`), prepared)
	if sent := p.downstream.Ledger("/book"); booked.Summary != "Book s-1 for PRIVATE-name" || len(sent) != 1 || sent[0].Body != `{"patient":"PRIVATE-id"}` {
		t.Fatalf("the summary is %q, and the downstream received %+v", booked.Summary, sent)
	}
	sysExpectBlocked(t, parent, "s-1")
	p.downstream.On("/book", harness.HangUp)
	expectState(t, confirm(t, parent, prepare(t, parent, "book", sysBooking("s-2"))), contracts.StateUnknown)
	_, refusal := mint(`{"hisId": "PRIVATE-id"}`).Prepare(t.Context(), "key-1", request("book", sysBooking("s-3")))
	expectProblem(t, refusal, contracts.CodeInvalidArgument)
	harness.Check(t, parent.SignOut(t.Context()))

	if revealed := asText(t, harness.Must(p.As(analystSecret).Trace(t.Context(), booked.TraceID, ""))(t)); !strings.Contains(revealed, "PRIVATE-id") {
		t.Errorf("the trace with content is %s", revealed)
	}
	for place, text := range map[string]string{
		"the token": sysClaimsInClear(t, parent.Credential), "a refusal": refusal.Error(), "the facts": sysFactsUpTo(t, p, "visit.ended"),
		"the operator's view": sysOperatorsView(t, p.site), "the log": p.Stderr.String() + p.other.Stderr.String(),
		"the metrics": getText(t, p.URL+"/metrics"), "the headers of the call": asText(t, p.downstream.Ledger("/book")[0].Header),
	} {
		if text == "" || strings.Contains(text, "PRIVATE") {
			t.Errorf("%s: %q", place, text)
		}
	}
}

// sysClaimsInClear is all that a token's holder can decode.
func sysClaimsInClear(t *testing.T, token string) string {
	t.Helper()
	payload := harness.Must(base64.RawURLEncoding.DecodeString(strings.Split(token, ".")[1]))(t)
	var claims struct{ Attributes []byte }
	harness.Check(t, json.Unmarshal(payload, &claims))
	return string(payload) + string(claims.Attributes)
}

func sysFactsUpTo(t *testing.T, p sysPair, last string) string {
	t.Helper()
	var facts strings.Builder
	harness.Eventually(t, "the facts have "+last, func() bool {
		facts.Reset()
		for _, message := range p.broker.Messages("FACTS") {
			facts.WriteString(message.Subject + string(message.Data))
		}
		return strings.Contains(facts.String(), last)
	})
	return facts.String()
}

// sysOperatorsView is every command and trace of the tenant, as they are shown without the scope for content.
func sysOperatorsView(t *testing.T, s *site) string {
	t.Helper()
	operator := s.As(operatorSecret)
	traces := harness.Must(operator.Traces(t.Context(), contracts.TraceFilter{}, contracts.Page{}))(t)
	view := []string{asText(t, traces), asText(t, harness.Must(operator.Commands(t.Context(), "", contracts.Page{}))(t))}
	for _, trace := range traces.Items {
		view = append(view, asText(t, harness.Must(operator.Trace(t.Context(), trace.TraceID, ""))(t)))
	}
	return strings.Join(view, "\n")
}
