package e2e

import (
	"crypto/rand"
	"encoding/json"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/countersign-engine/countersign/adapters/hospital"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func tryErase(t *testing.T, operator contracts.Client, subject string, options ...contracts.Option) (contracts.Erasure, error) {
	return operator.Erase(t.Context(), contracts.ErasureRequest{Subject: subject}, options...)
}

func TestOPS09_AnErasedSubjectIsUnreadableOnEveryNodeAndOthersAreUntouched(t *testing.T) {
	t.Parallel()
	s, other := custodyStart(t)
	ctx, operator, analyst := t.Context(), s.As(operatorSecret), other.As(analystSecret)
	patient, neighbour := s.patient("patient-1"), other.patient("patient-2")
	asParent := s.User(kioskSecret, contracts.TokenRequest{User: "patient-1", Subject: "child-1"})
	namesake := s.User(foreignSecret, contracts.TokenRequest{User: "patient-1"})
	past, forChild := s.leavePast(t, patient, other), book(t, asParent, slot(1))
	open, neighbours, namesakes := prepare(t, other.via(patient), "book", slot(2)), prepare(t, neighbour, "book", slot(3)), book(t, namesake, slot(4))
	talking, listening := s.begin(t, other.via(patient), "talker", sseFormats[0]), s.begin(t, neighbour, "talker", sseFormats[0])
	talking.say("Half ")
	harness.Must(operator.Revoke(ctx, contracts.RevocationRequest{User: "patient-1", Tool: "render"}))(t)

	for _, whom := range []string{"patient-1", "--whole-tenant"} {
		id := strings.Fields(cliSucceeds(t, nil, cliAt(s.Node, operatorSecret, "legal-hold", "place", whom, "--reason", "Case \x1b12")...))[3]
		cliExpectText(t, cliSucceeds(t, nil, cliAt(other.Node, operatorSecret, "legal-hold", "list")...), id, `Case \u001b12`)
		expectProblem(t, errorOf(tryErase(t, other.via(operator), "patient-1")), contracts.CodeLegalHold)
		expectProblem(t, s.As(foreignSecret).LiftLegalHold(ctx, id), contracts.CodeForbidden)
		cliSucceeds(t, nil, cliAt(s.Node, operatorSecret, "legal-hold", "lift", id)...)
	}
	expectProblem(t, errorOf(tryErase(t, s.As(adminSecret), "patient-1")), contracts.CodeForbidden)
	expectState(t, current(t, patient, open), contracts.StatePrepared)

	erasure := harness.Must(tryErase(t, operator, "patient-1"))(t)
	for _, token := range []contracts.Client{patient, asParent} {
		expectProblem(t, errorOf(other.via(token).Commands(ctx, "", contracts.Page{})), contracts.CodeUnauthenticated)
	}
	expectProblem(t, errorOf(s.As(foreignSecret).Erase(ctx, contracts.ErasureRequest{SubjectRef: erasure.SubjectRef})), contracts.CodeForbidden)
	s.expectSteps(t, erasure.TraceID, "erasure.begun", "erasure.completed")
	expectState(t, current(t, operator, open), contracts.StateRejected)
	talking.expectRest(contracts.FrameTurnCancelled)
	harness.Eventually(t, "the cancelled model call is recorded", func() bool {
		return strings.Contains(asText(t, stepsOf(t, analyst, talking.trace)), "model.called")
	})
	expectSilentOn(t, asText(t, stepsOf(t, analyst, talking.trace)), talking.input, "Half ")
	if revoked := harness.Must(other.via(operator).Revocations(ctx))(t).Items; len(revoked) != 1 || revoked[0].User != "" {
		t.Errorf("the revocations are %+v, want one with no name", revoked)
	}

	listening.say("Still ", "here.")
	listening.finish()
	expectState(t, confirm(t, neighbour, neighbours), contracts.StateSucceeded)
	expectKept(t, namesake, namesakes)
	expectMentions(t, asText(t, stepsOf(t, analyst, forChild.TraceID)), "child-1", "patient-1")

	returned := s.patient("patient-1")
	past.expectGone(t, s, other, returned.Credential)
	expectKept(t, returned, book(t, other.via(returned), slot(5)))
}

func TestOPS09_AWriteThatIsRunningOrInDoubtComesFirst(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	operator, patient := s.As(operatorSecret), s.patient("patient-1")
	doubted := s.inDoubt(t, patient, slot(1))
	refusal := expectProblem(t, errorOf(tryErase(t, operator, "patient-1")), contracts.CodeErasureBlocked)
	regExpectSame(t, "what is in the way", []any{refusal.CommandID, refusal.State}, []any{doubted.CommandID, contracts.StateUnknown})
	expectKept(t, patient, doubted)
	harness.Must(operator.Resolve(t.Context(), doubted.CommandID, contracts.ResolveRequest{State: contracts.StateFailed, Evidence: "Not in the ledger"}))(t)

	running, release := s.inFlight(t, patient, slot(2))
	refusal = expectProblem(t, errorOf(tryErase(t, operator, "patient-1", noWait)), contracts.CodeErasureBlocked)
	regExpectSame(t, "what is in the way", refusal.CommandID, running.CommandID)
	patient = s.patient("patient-1")
	expectKept(t, patient, running)
	erased := make(chan error)
	go func() { erased <- errorOf(tryErase(t, operator, "patient-1")) }()
	harness.Eventually(t, "the erasure has begun", func() bool { return hasCode(errorOf(patient.Tools(t.Context())), contracts.CodeUnauthenticated) })
	release()
	harness.Check(t, <-erased)
	if now := current(t, operator, running); now.State != contracts.StateSucceeded || !now.Erased {
		t.Errorf("the command is %s", asText(t, now))
	}
}

func TestOPS09_NoWriteIsSentBlankWhileItsSubjectIsErased(t *testing.T) {
	t.Parallel()
	s, _ := newSiteOnNATS(t, oneAtATime(t))
	nodes, ctx := []*site{s, s.peer(t)}, t.Context()
	var erasures atomic.Int64
	together(4, func(i int) {
		for round := range 25 {
			if i == 0 {
				if _, err := tryErase(t, s.As(operatorSecret), "patient-1", noWait); err == nil {
					erasures.Add(1)
				}
				continue
			}
			token, _ := nodes[i%2].As(kioskSecret).MintToken(ctx, contracts.TokenRequest{User: "patient-1"})
			if c, err := nodes[i%2].As(token.Token).Prepare(ctx, rand.Text(), request("book", slot(100*i+round))); err == nil {
				_, _ = tryConfirm(t, nodes[round%2].As(token.Token), c) // An erasure may come between.
			}
		}
	})
	harness.Must(tryErase(t, s.As(operatorSecret), "patient-1"))(t)
	t.Logf("%d erasures fell among %d writes", erasures.Load(), len(s.writes()))
	for _, sent := range s.downstream.Ledger("/book") {
		expectMentions(t, sent.Body+sent.Header.Get("Countersign-Subject"), `"slotId":"s-`, "patient-1")
	}
	for _, c := range harness.Must(s.As(operatorSecret).Commands(ctx, "", contracts.Page{Limit: 100}))(t).Items {
		if sent := s.writes()[c.CommandID]; !c.Erased || (c.State != contracts.StateSucceeded || sent != 1) && (c.State != contracts.StateRejected || sent != 0) {
			t.Errorf("after %d writes the command is %s", sent, asText(t, c))
		}
	}
}

func TestOPS09_AnIdleHoldIsReleasedBeforeTheErasure(t *testing.T) {
	t.Parallel()
	p := regStart(t, "").admit(t, regLanguages[0], hospital.Options{})
	list, _ := p.reachBooking()
	harness.Must(tryErase(t, p.site.As(kioskSecret), p.name))(t)
	regExpectSame(t, "the hospital's ledger", p.ward.ledger(t), []string{"hold " + list.slot(2), "release " + list.slot(2)})
}

func TestOPS09_AnErasureIsAppliedAgainToABackupFromItsFact(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	patient := s.patient("patient-1")
	booked := book(t, patient, slot(1))
	s.Stop()
	restored := s.config.Peer(t)
	restored.Database = harness.CopyDatabase(t, s.config.Database)
	s.Node = s.config.Start(t)
	expectMentions(t, cliSucceeds(t, nil, cliAt(s.Node, operatorSecret, "erase", "patient-1")...), "erase --ref")
	// A fact's details are the event's metadata.
	details := cliSQL(t, s.config.Database, "select convert_from(meta, 'UTF8') from countersign.events where type = 'erasure.completed'")[0]
	expectSilentOn(t, details, "patient-1")
	var fact struct{ SubjectRef string }
	harness.Check(t, json.Unmarshal([]byte(details), &fact))

	s.Node = restored.Start(t)
	expectKept(t, s.via(patient), booked)
	cliSucceeds(t, nil, cliAt(s.Node, operatorSecret, "erase", "--ref", fact.SubjectRef)...)
	if now := current(t, s.patient("patient-1"), booked); !now.Erased || now.Arguments != nil {
		t.Errorf("the command is %s", asText(t, now))
	}
}
