package e2e

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

// expectOneWinner requires that the command's history shows one way out of PREPARED, and returns it.
func (s *site) expectOneWinner(t *testing.T, c contracts.Command) string {
	t.Helper()
	exits := slices.DeleteFunc(typesOf(stepsOf(t, s.As(operatorSecret), c.TraceID)), func(step string) bool {
		return step != "command.confirmed" && step != "command.rejected" && step != "command.expired"
	})
	if len(exits) != 1 {
		t.Fatalf("the command was %v", exits)
	}
	return exits[0]
}

func TestCMD04_AConfirmRacesARejectAndOneWins(t *testing.T) {
	t.Parallel()
	s, _ := newSiteOnNATS(t, usualCatalog)
	patient := s.patient("patient-1")
	atNode := []contracts.Client{patient, s.peer(t).via(patient)}

	var sent []contracts.Command
	for i := range 30 {
		c := prepare(t, patient, "book", slot(i))
		current(t, atNode[1], c) // Both nodes now remember it as PREPARED.
		var confirmed, rejected error
		together(2, func(racer int) {
			if racer == i%2 {
				_, confirmed = tryConfirm(t, atNode[i/2%2], c)
			} else {
				_, rejected = atNode[i/4%2].Reject(t.Context(), c.CommandID, contracts.RejectRequest{})
			}
		})
		winner, loser, state := confirmed, rejected, contracts.StateSucceeded
		if s.expectOneWinner(t, c) == "command.confirmed" {
			sent = append(sent, c)
		} else {
			winner, loser, state = rejected, confirmed, contracts.StateRejected
		}
		harness.Check(t, winner)
		expectProblem(t, loser, contracts.CodeCommandNotPending)
		expectState(t, current(t, patient, c), state)
	}
	s.expectSent(t, sent...)
}

func TestCMD04_AConfirmRacesExpiryAndOneWins(t *testing.T) {
	t.Parallel()
	s, _ := newSiteOnNATS(t, edited(t, usualCatalog, bookWindow, "confirmWithin: 700ms"))
	patient := s.patient("patient-1")
	elsewhere := s.peer(t).via(patient)

	commands, errs := make([]contracts.Command, 30), make([]error, 30)
	for i := range commands {
		commands[i] = prepare(t, patient, "book", slot(i))
	}
	// The confirms are spread around the moment of expiry, at which a read on the other node ends the command.
	lead := func(i int) time.Duration { return time.Duration(20-i) * time.Millisecond }
	together(2*len(commands), func(racer int) {
		if i, c := racer/2, commands[racer/2]; racer%2 == 0 {
			<-time.After(time.Until(c.ExpiresAt) - lead(i))
			_, errs[i] = tryConfirm(t, patient, c)
		} else {
			<-time.After(time.Until(c.ExpiresAt))
			_, _ = elsewhere.Command(t.Context(), c.CommandID)
		}
	})

	var sent []contracts.Command
	for i, c := range commands {
		if s.expectOneWinner(t, c) == "command.expired" {
			expectProblem(t, errs[i], contracts.CodeCommandExpired)
			continue
		}
		if errs[i] != nil || lead(i) < 0 {
			t.Errorf("a confirm sent %v before expiry won, and got %v", lead(i), errs[i])
		}
		sent = append(sent, c)
	}
	s.expectSent(t, sent...)
}

func TestCMD05_RejectionExpiryAndAWrongDigestAreRecordedAndSendNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	patient := s.patient("patient-1")

	rejected := prepare(t, patient, "book", slot(1))
	for range 2 {
		answer := harness.Must(patient.Reject(t.Context(), rejected.CommandID, contracts.RejectRequest{Reason: "wrong day"}))(t)
		expectState(t, answer, contracts.StateRejected)
	}
	postConfirm(t, patient, rejected, "key-1").expect(t, http.StatusConflict, "COMMAND_NOT_PENDING", `"state":"REJECTED"`)
	s.expectSteps(t, rejected.TraceID, "command.prepared", "command.rejected", "request.refused")
	expectMentions(t, stepsOf(t, s.As(analystSecret), rejected.TraceID)[1].Content, "wrong day", "patient-1")

	// Even a twin's digest does not fit.
	shown, twin := prepare(t, patient, "book", slot(2)), prepare(t, patient, "book", slot(2))
	twin.Digest = shown.Digest
	expectProblem(t, errorOf(tryConfirm(t, patient, twin)), contracts.CodeDigestMismatch)
	expectState(t, current(t, patient, twin), contracts.StatePrepared)
	expectMentions(t, s.expectSteps(t, twin.TraceID, "command.prepared", "request.refused")[1].Details, "DIGEST_MISMATCH")

	// Reading a trace touches no command, so this expiry is the engine's own doing.
	s.publish(t, edited(t, usualCatalog, bookWindow, "confirmWithin: 100ms"))
	expired := prepare(t, patient, "book", slot(3))
	harness.Eventually(t, "the expiry is recorded", func() bool { return len(stepsOf(t, s.As(operatorSecret), expired.TraceID)) > 1 })
	expectProblem(t, errorOf(tryConfirm(t, patient, expired)), contracts.CodeCommandExpired)
	expectState(t, current(t, patient, expired), contracts.StateExpired)
	s.expectSteps(t, expired.TraceID, "command.prepared", "command.expired", "request.refused")

	s.expectWrites(t, "", 0)
}

func TestCMD10_ACallerCannotSetRiskOrIdentityOrAnyUnknownField(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	patient := s.patient("patient-1")
	c := prepare(t, patient, "book", slot(1))

	for _, name := range []string{"risk", "userId", "tenantId", "subject", "confirmed", "Tool"} {
		field := `"` + name + `":"L1"`
		for route, known := range map[string]string{
			"/v2/commands": `"tool":"hold","arguments":{"slotId":"s-1"}`,
			"/v2/commands/" + c.CommandID + "/confirm": `"digest":"` + c.Digest + `"`,
			"/v2/commands/" + c.CommandID + "/reject":  `"reason":"none"`,
			"/v2/tools/find/calls":                     `"arguments":{}`,
		} {
			postText(t, patient, route, "key-1", "{"+known+","+field+"}").expect(t, http.StatusBadRequest, "MALFORMED_REQUEST", name)
		}
		_, err := patient.Prepare(t.Context(), "key-1", request("hold", `{"slotId":"s-1",`+field+`}`))
		if at := expectProblem(t, err, contracts.CodeInvalidArgument).Field; at != "arguments."+name {
			t.Errorf("the refusal names %q", at)
		}
	}
	s.expectWrites(t, "", 0)

	confirm(t, patient, c, func(h http.Header) {
		h.Set("Countersign-User", "patient-2")
		h.Set("Countersign-Tenant", "grace")
	})
	if sent := s.downstream.Ledger("/book")[0].Header; sent.Get("Countersign-User") != "patient-1" || sent.Get("Countersign-Tenant") != "mercy" {
		t.Errorf("the downstream received the headers %v", sent)
	}
}
