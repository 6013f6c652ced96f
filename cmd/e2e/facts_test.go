package e2e

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

// awaitFacts returns the stream's facts once it has reached the end of the log. It requires each event
// exactly once, in order, under a message id of its own.
func (s *site) awaitFacts(t *testing.T, broker *harness.NATS) (facts []contracts.Fact) {
	t.Helper()
	head := harness.Must(s.As(adminSecret).Verify(t.Context()))(t).Position
	harness.Eventually(t, "the facts have caught up", func() bool { return broker.Stream("FACTS").CachedInfo().State.LastSeq >= uint64(head) })
	ids := map[string]bool{}
	for i, m := range broker.Messages("FACTS") {
		var fact contracts.Fact
		harness.Check(t, json.Unmarshal(m.Data, &fact))
		if fact.Position != int64(i+1) || ids[fact.ID] || fact.ID != m.Header.Get(jetstream.MsgIDHeader) || !strings.HasSuffix(m.Subject, fact.Tenant+"."+fact.Type) {
			t.Fatalf("message %d is %s %v %s", i+1, m.Subject, m.Header, m.Data)
		}
		facts, ids[fact.ID] = append(facts, fact), true
	}
	return facts
}

func expectFactStates(t *testing.T, facts []contracts.Fact, c contracts.Command, want string) {
	t.Helper()
	var states []string
	for _, fact := range facts {
		if fact.Stream != c.CommandID {
			continue
		}
		var details struct{ State string }
		harness.Check(t, json.Unmarshal(fact.Details, &details))
		if states = append(states, details.State); fact.Version != len(states) || fact.TraceID != c.TraceID || fact.Tenant != "mercy" {
			t.Errorf("fact %d of a command is %s", len(states), asText(t, fact))
		}
	}
	if got := strings.Join(states, " "); got != want {
		t.Errorf("the facts show %q, want %q", got, want)
	}
}

func TestCMD18_AnOutsideServerIsSentTheFactsFromBeforeItWasUsed(t *testing.T) {
	t.Parallel()
	s, broker := newSite(t, usualCatalog), harness.NewNATS(t)
	patient := s.patient("patient-1")
	booked := confirm(t, patient, prepare(t, patient, "book", slot(1)))
	s.Stop()

	s.config.NATS = broker.URL
	s.Node = s.config.Start(t)
	expectFactStates(t, s.awaitFacts(t, broker), booked, "PREPARED CONFIRMED EXECUTING SUCCEEDED")
}

func TestCMD18_EveryStateChangeIsAFactInOrderWithAStableIDAndNoContent(t *testing.T) {
	t.Parallel()
	s, broker := newSiteOnNATS(t, oneAtATime(t))
	overheard := harness.Must(broker.Conn.SubscribeSync("countersign.>"))(t)
	harness.Check(t, broker.Conn.Flush())
	patient := s.patient("patient-1")
	const arguments = `{"slotId":"monday-nine"}`

	blocker, release := s.inFlight(t, patient, slot(1))
	succeeded := queued(t, patient, arguments)
	s.downstream.On("/book", harness.Answer(http.StatusOK, `{"ward":"cardiology"}`))
	release()
	awaitState(t, patient, succeeded.CommandID, contracts.StateSucceeded)
	elsewhere := s.peer(t).via(patient)
	s.downstream.On("/book", harness.Answer(http.StatusConflict, `{"ward":"cardiology"}`))
	failed, resolved := book(t, elsewhere, arguments), s.inDoubt(t, patient, arguments)
	harness.Must(resolve(t, s.As(operatorSecret), resolved, contracts.StateSucceeded))(t)
	rejected := prepare(t, patient, "book", arguments)
	harness.Must(elsewhere.Reject(t.Context(), rejected.CommandID, contracts.RejectRequest{Reason: "feeling better"}))(t)
	harness.Must(callTool(t, patient, "find", arguments))(t)
	s.publish(t, edited(t, usualCatalog, bookWindow, "confirmWithin: 1ms"))
	expired := awaitState(t, patient, prepare(t, patient, "book", arguments).CommandID, contracts.StateExpired)

	facts := s.awaitFacts(t, broker)
	expectFactStates(t, facts, blocker, "PREPARED CONFIRMED EXECUTING SUCCEEDED")
	expectFactStates(t, facts, succeeded, "PREPARED CONFIRMED EXECUTING SUCCEEDED")
	expectFactStates(t, facts, failed, "PREPARED CONFIRMED EXECUTING FAILED")
	expectFactStates(t, facts, resolved, "PREPARED CONFIRMED EXECUTING UNKNOWN SUCCEEDED")
	expectFactStates(t, facts, rejected, "PREPARED REJECTED")
	expectFactStates(t, facts, expired, "PREPARED EXPIRED")

	content := []string{"patient-1", "monday-nine", "cardiology", "feeling better", "looked it up", "Book a slot", "127.0.0.1", kioskSecret}
	expectSilentOn(t, asText(t, facts), content...)
	messages, _, err := overheard.Pending()
	harness.Check(t, err)
	for range messages {
		m := harness.Must(overheard.NextMsg(harness.Patience))(t)
		expectSilentOn(t, m.Subject+asText(t, m.Header)+string(m.Data), content...)
		// A restarted replica gives up a stream whose messages name the one before by its id.
		if strings.Contains(m.Subject, ".facts.") && (m.Header.Get("Nats-Expected-Last-Sequence") == "" || m.Header.Get("Nats-Expected-Last-Msg-Id") != "") {
			t.Errorf("a fact is not ordered by the stream's sequence alone: %v", m.Header)
		}
	}

	broker.Wipe()
	broker.Start()
	if again := s.awaitFacts(t, broker); !slices.EqualFunc(facts, again, func(a, b contracts.Fact) bool { return asText(t, a) == asText(t, b) }) {
		t.Errorf("the facts were\n%s\nand came again as\n%s", asText(t, facts), asText(t, again))
	}
}
