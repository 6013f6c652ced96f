package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func TestWhenNATSIsLostCommandsStillRunOnceAndTheFactsComeBackWhole(t *testing.T) {
	t.Parallel()
	for name, lose := range map[string]func(*harness.NATS){"stopped": (*harness.NATS).Stop, "wiped": (*harness.NATS).Wipe} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, broker := newSiteOnNATS(t, oneAtATime(t))
			patient := s.patient("patient-1")
			running, release := s.inFlight(t, patient, slot(1))
			sent := []contracts.Command{running, queued(t, patient, slot(2))}
			s.awaitFacts(t, broker)

			lose(broker)
			sent = append(sent, queued(t, patient, slot(3)))
			release()
			sent = append(sent, book(t, patient, slot(4)), prepare(t, patient, "hold", slot(5)))
			for _, c := range sent {
				awaitState(t, patient, c.CommandID, contracts.StateSucceeded)
			}

			broker.Start()
			s.awaitFacts(t, broker)
			broker.Stream("HANDOVER")
			offered := broker.Stream("WORK").CachedInfo().State.LastSeq
			running, release = s.inFlight(t, patient, slot(6))
			waiting := queued(t, patient, slot(7))
			if broker.Stream("WORK").CachedInfo().State.LastSeq == offered {
				t.Error("the shared queue is not back in use")
			}
			release()
			awaitState(t, patient, waiting.CommandID, contracts.StateSucceeded)

			sent = append(sent, running, waiting)
			s.expectSent(t, sent...)
			facts := s.awaitFacts(t, broker)
			for _, c := range sent {
				expectFactStates(t, facts, c, "PREPARED CONFIRMED EXECUTING SUCCEEDED")
			}
		})
	}
}

func TestPoisonAndRepeatedMessagesSendNothingAndStopNothing(t *testing.T) {
	t.Parallel()
	s, broker := newSiteOnNATS(t, usualCatalog)
	work := broker.Stream("WORK").CachedInfo().Config.Subjects[0]
	handOvers := harness.Must(broker.Conn.SubscribeSync(strings.TrimSuffix(work, "work") + "handover.>"))(t)
	harness.Check(t, broker.Conn.Flush())
	patient := s.patient("patient-1")

	running, release := s.inFlight(t, patient, slot(1))
	done, doubted := book(t, patient, slot(2)), s.inDoubt(t, patient, slot(3))
	prepared, rejected := prepare(t, patient, "book", slot(4)), prepare(t, patient, "book", slot(5))
	harness.Must(patient.Reject(t.Context(), rejected.CommandID, contracts.RejectRequest{}))(t)

	poison := []string{"", "poison", "sixteen bytes...", "null", "{}", `{"commandId":7}`, "\x00\xff", strings.Repeat("[", 100_000)}
	for range 3 {
		handOver := harness.Must(handOvers.NextMsg(harness.Patience))(t)
		for _, payload := range append(poison, string(handOver.Data), string(handOver.Data)) {
			harness.Check(t, broker.Conn.Publish(handOver.Subject, []byte(payload)))
		}
	}
	hints := poison
	for _, id := range []string{running.CommandID, done.CommandID, doubted.CommandID, prepared.CommandID, rejected.CommandID, uuid.NewString()} {
		for _, route := range []string{`"tenant":"mercy","tool":"book"`, `"tenant":"mercy","tool":"book"`, `"tenant":"grace","tool":"made-up"`} {
			hints = append(hints, fmt.Sprintf(`{"commandId":%q,%s}`, id, route))
		}
	}
	for _, payload := range hints {
		harness.Must(broker.Conn.Request(work, []byte(payload), harness.Patience))(t)
	}
	harness.Eventually(t, "the work queue is empty", func() bool { return broker.Stream("WORK").CachedInfo().State.Msgs == 0 })

	after := book(t, patient, slot(6))
	expectState(t, after, contracts.StateSucceeded)
	expectState(t, current(t, patient, prepared), contracts.StatePrepared)
	release()
	// A node that has stopped has finished whatever the messages set going.
	if code := s.Stop(); code != 0 {
		t.Errorf("the node exited with %d", code)
	}
	s.expectSent(t, running, done, doubted, after)
}
