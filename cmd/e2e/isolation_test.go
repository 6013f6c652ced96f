package e2e

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

const portalSecret = "portal-secret-0123456789"

// withPortal adds a second client to the tenant mercy.
func withPortal(t *testing.T, catalog string) string {
	t.Helper()
	return edited(t, catalog, "clients:", "clients:\n  - {id: portal, tenant: mercy, secret: "+portalSecret+", scopes: [commands], tools: [book]}")
}

// reachFor is one route to a command, taken under the given trace.
type reachFor func(caller contracts.Client, id string, trace contracts.Option) error

// expectAsMadeUp requires that a real id gets what a made-up one does, in the answer and in the caller's own
// trace, which reader can read.
func expectAsMadeUp(t *testing.T, reach reachFor, caller, reader contracts.Client, id string) (traceID string) {
	t.Helper()
	var answers []contracts.Problem
	for _, id := range []string{uuid.NewString(), "not-an-id", id} {
		traceID = newTraceID()
		answer := expectProblem(t, reach(caller, id, contracts.InTrace(traceID)), contracts.CodeForbidden)
		if answer.TraceID != traceID {
			t.Fatalf("the refusal names the trace %s, which is not the caller's", answer.TraceID)
		}
		if steps := stepsOf(t, reader, traceID); len(steps) != 1 || steps[0].Type != "security.denied" || steps[0].Kind != contracts.KindSecurity {
			t.Fatalf("the caller's trace has %v", typesOf(steps))
		}
		answer.TraceID = ""
		answers = append(answers, answer)
	}
	if len(slices.Compact(answers)) != 1 {
		t.Fatalf("the answers differ: %+v", answers)
	}
	return traceID
}

func TestCMD07_AnotherTenantUserSubjectOrConversationGetsWhatAMadeUpIDGets(t *testing.T) {
	t.Parallel()
	s := newSite(t, withPortal(t, usualCatalog))
	mercy, grace := s.As(operatorSecret), s.As(foreignSecret)
	owner := s.User(kioskSecret, contracts.TokenRequest{User: "parent-1", Subject: "child-1"})
	asked := request("book", slot(1))
	asked.ConversationID = "conversation-1"
	c := harness.Must(owner.Prepare(t.Context(), "key-1", asked))(t)

	confirmIn := func(conversation string) reachFor {
		return func(caller contracts.Client, id string, trace contracts.Option) error {
			return errorOf(caller.Confirm(t.Context(), id, "key-1", contracts.ConfirmRequest{Digest: c.Digest, ConversationID: conversation}, trace))
		}
	}
	routes := []reachFor{
		confirmIn(""), confirmIn("conversation-1"),
		func(caller contracts.Client, id string, trace contracts.Option) error {
			return errorOf(caller.Reject(t.Context(), id, contracts.RejectRequest{}, trace))
		},
		func(caller contracts.Client, id string, trace contracts.Option) error {
			return errorOf(caller.Command(t.Context(), id, trace))
		},
	}
	trespasses := 0
	for _, stranger := range []struct {
		secret, user, subject string
		reader, outsider      contracts.Client
	}{
		{foreignSecret, "parent-1", "child-1", grace, mercy},
		{portalSecret, "parent-1", "child-1", mercy, grace},
		{kioskSecret, "parent-2", "child-1", mercy, grace},
		{kioskSecret, "parent-1", "child-2", mercy, grace},
		{kioskSecret, "child-1", "child-1", mercy, grace},
	} {
		caller := s.User(stranger.secret, contracts.TokenRequest{User: stranger.user, Subject: stranger.subject})
		for _, reach := range routes {
			traceID := expectAsMadeUp(t, reach, caller, stranger.reader, c.CommandID)
			expectProblem(t, errorOf(stranger.outsider.Trace(t.Context(), traceID, "")), contracts.CodeForbidden)
			trespasses++
		}
		if listed := harness.Must(caller.Commands(t.Context(), "", contracts.Page{}))(t).Items; len(listed) > 0 {
			t.Errorf("%s for %s can list %+v", stranger.user, stranger.subject, listed)
		}
		if own := harness.Must(caller.Prepare(t.Context(), "key-1", asked))(t); own.CommandID == c.CommandID || own.Digest == c.Digest {
			t.Errorf("the owner's key gave %s for %s the owner's command", stranger.user, stranger.subject)
		}
	}
	expectAsMadeUp(t, confirmIn("conversation-2"), owner, mercy, c.CommandID)

	steps := s.expectSteps(t, c.TraceID, append([]string{"command.prepared"}, slices.Repeat([]string{"security.trespassed"}, trespasses+1)...)...)
	for _, byAnotherTenant := range steps[1 : 1+len(routes)] {
		expectSilentOn(t, byAnotherTenant.Details, "kiosk", "userRef", "grace")
	}
	expectMentions(t, steps[1+len(routes)].Details, "portal")
	expectProblem(t, errorOf(grace.Trace(t.Context(), c.TraceID, "")), contracts.CodeForbidden)
	s.expectWrites(t, "", 0)

	harness.Check(t, confirmIn("conversation-1")(owner, c.CommandID, contracts.InTrace(newTraceID())))
	s.expectSent(t, c)
}

func TestCMD07_AnOperatorReachesNothingOfAnotherTenant(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	patient, grace := s.patient("patient-1"), s.As(foreignSecret)
	c := s.inDoubt(t, patient, slot(1))

	expectAsMadeUp(t, func(caller contracts.Client, id string, trace contracts.Option) error {
		return errorOf(caller.Resolve(t.Context(), id, contracts.ResolveRequest{State: contracts.StateFailed, Evidence: "none"}, trace))
	}, grace, grace, c.CommandID)
	expectAsMadeUp(t, func(caller contracts.Client, id string, trace contracts.Option) error {
		return errorOf(caller.Command(t.Context(), id, trace))
	}, grace, grace, c.CommandID)
	if listed := harness.Must(grace.Commands(t.Context(), "", contracts.Page{}))(t).Items; len(listed) > 0 {
		t.Errorf("another tenant can list %+v", listed)
	}
	foreign := expectProblem(t, errorOf(grace.Trace(t.Context(), c.TraceID, "")), contracts.CodeForbidden)
	if madeUp := expectProblem(t, errorOf(grace.Trace(t.Context(), newTraceID(), "")), contracts.CodeForbidden); madeUp.Detail != foreign.Detail {
		t.Errorf("a foreign trace gets %q, and a made-up one %q", foreign.Detail, madeUp.Detail)
	}

	revocation := harness.Must(s.As(operatorSecret).Revoke(t.Context(), contracts.RevocationRequest{User: "patient-2"}))(t)
	expectProblem(t, grace.Reinstate(t.Context(), revocation.RevocationID), contracts.CodeForbidden)
	for _, sameName := range []contracts.RevocationRequest{{User: "patient-1"}, {Client: "kiosk", Tool: "book"}} {
		harness.Must(grace.Revoke(t.Context(), sameName))(t)
	}
	expectState(t, current(t, patient, c), contracts.StateUnknown)
	expectState(t, book(t, patient, slot(2)), contracts.StateSucceeded)
}

func TestCMD07_TenantsThatShareATraceIDSeeOnlyTheirOwnSteps(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	traceID := newTraceID()
	ours := prepare(t, s.patient("patient-1"), "book", `{"slotId":"at-mercy"}`, contracts.InTrace(traceID))
	theirs := prepare(t, s.User(foreignSecret, contracts.TokenRequest{User: "patient-1"}), "book", `{"slotId":"at-grace"}`, contracts.InTrace(traceID))

	atMercy := harness.Must(json.Marshal(stepsOf(t, s.As(analystSecret), traceID)))(t)
	atGrace := harness.Must(json.Marshal(stepsOf(t, s.As(foreignSecret), traceID)))(t)
	expectMentions(t, atMercy, ours.CommandID, "at-mercy")
	expectSilentOn(t, atMercy, theirs.CommandID, "at-grace")
	expectMentions(t, atGrace, theirs.CommandID, "at-grace")
	expectSilentOn(t, atGrace, ours.CommandID, "at-mercy", "analyst")
}
