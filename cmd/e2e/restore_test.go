package e2e

import (
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func TestAfterARestoreOpenCommandsAreUnknownNeverSentAndBlockEquivalents(t *testing.T) {
	t.Parallel()
	for name, restore := range map[string]func(*testing.T, *harness.Config){
		"from a copy": func(t *testing.T, c *harness.Config) { c.Database = harness.CopyDatabase(t, c.Database) },
		"declared": func(t *testing.T, c *harness.Config) {
			if code := harness.Launch(t, nil, "restored", "--data", c.Data, "--database", c.Database, "--keyring", c.KeyRing).Wait(); code != 0 {
				t.Fatalf("restored exited with %d", code)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, broker := newSiteOnNATS(t, oneAtATime(t))
			patient := s.patient("patient-1")
			done := book(t, patient, slot(1))
			running, _ := s.inFlight(t, patient, slot(2))
			waiting, prepared := queued(t, patient, slot(3)), prepare(t, patient, "book", slot(4))
			s.Kill()
			// The new node finds a hint that was left over from before.
			work := broker.Stream("WORK").CachedInfo().Config.Subjects[0]
			harness.Must(broker.Conn.Request(work, []byte(`{"commandId":"`+waiting.CommandID+`","tenant":"mercy","tool":"book"}`), harness.Patience))(t)

			restore(t, &s.config)
			s.Node = s.config.Start(t)
			patient = s.via(patient)
			expectProblem(t, errorOf(tryConfirm(t, patient, prepared)), contracts.CodeCommandNotPending)
			for _, c := range []contracts.Command{running, waiting, prepared} {
				expectError(t, current(t, patient, c), contracts.StateUnknown, "RESTORED")
				expectProblem(t, errorOf(tryConfirm(t, patient, prepare(t, patient, "book", string(c.Arguments)))), contracts.CodeEquivalentCommandOpen)
			}
			expectState(t, current(t, patient, done), contracts.StateSucceeded)
			s.awaitQuestions(t, waiting, 1)
			s.expectSent(t, done, running)

			// What is prepared after the restore is in no doubt, even across a restart.
			harness.Must(resolve(t, s.As(operatorSecret), waiting, contracts.StateFailed))(t)
			again := prepare(t, patient, "book", slot(3))
			s.Stop()
			s.Node = s.config.Start(t)
			expectState(t, confirm(t, s.via(patient), again), contracts.StateSucceeded)
			s.expectSent(t, done, running, again)
			expectFactStates(t, s.awaitFacts(t, broker), waiting, "PREPARED CONFIRMED UNKNOWN FAILED")
		})
	}
}

func TestAWriteThatTheBackupDoesNotShowIsNotSentAgain(t *testing.T) {
	t.Parallel()
	s, broker := newSiteOnNATS(t, usualCatalog)
	patient := s.patient("patient-1")
	c := prepare(t, patient, "book", slot(1))
	s.Stop()
	backup := harness.CopyDatabase(t, s.config.Database)
	s.Node = s.config.Start(t)
	expectState(t, confirm(t, s.via(patient), c), contracts.StateSucceeded)
	s.awaitFacts(t, broker)
	s.Stop()

	s.config.Database = backup
	s.Node = s.config.Start(t)
	s.answerStatusFromLedger()
	// Nobody asks after the command here, so it is the engine's own doing that it is settled.
	harness.Eventually(t, "the command is settled", func() bool { return len(stepsOf(t, s.As(operatorSecret), c.TraceID)) > 2 })
	s.expectSteps(t, c.TraceID, "command.prepared", "command.doubted", "command.succeeded")
	expectProblem(t, errorOf(tryConfirm(t, s.via(patient), c)), contracts.CodeCommandNotPending)
	s.expectSent(t, c)
}
