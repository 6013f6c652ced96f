package e2e

import (
	"context"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func (s *site) beginStop(t *testing.T) {
	t.Helper()
	s.Signal(syscall.SIGTERM)
	harness.Eventually(t, "the node takes no more requests", func() bool {
		return strings.Contains(s.Stderr.String(), "stopping") && errorOf(s.As(kioskSecret).Tools(t.Context())) != nil
	})
}

func TestAGracefulStopFinishesItsWritesAndLeavesTheQueueForLater(t *testing.T) {
	t.Parallel()
	const workers = 5
	s := newSite(t, edited(t, usualCatalog, bookWindow, bookWindow+"\n    concurrency: 5"))
	held, release := harness.Held(answerOK)
	defer release()
	s.downstream.On("/book", held)
	patient := s.patient("patient-1")

	commands, errs := make([]contracts.Command, workers+1), make([]error, workers+1)
	var callers sync.WaitGroup
	for i := range commands {
		c := prepare(t, patient, "book", slot(i))
		callers.Go(func() { commands[i], errs[i] = tryConfirm(t, patient, c, contracts.WaitFor(harness.Patience)) })
		harness.Eventually(t, "the command is confirmed", func() bool { return current(t, patient, c).State.Running() })
	}
	s.beginStop(t)
	release()
	callers.Wait()
	if code := s.Wait(); code != 0 {
		t.Errorf("the node exited with %d", code)
	}
	for i, c := range commands[:workers] {
		harness.Check(t, errs[i])
		expectState(t, c, contracts.StateSucceeded)
	}
	harness.Check(t, errs[workers])
	expectState(t, commands[workers], contracts.StateConfirmed)
	s.expectSent(t, commands[:workers]...)

	s.Node = s.config.Start(t)
	for _, c := range commands {
		awaitState(t, s.via(patient), c.CommandID, contracts.StateSucceeded)
		s.expectSteps(t, c.TraceID, stepsOfASuccess...)
	}
	s.expectSent(t, commands...)
}

func TestAWriteOutlivesACallerThatHangsUpAndANodeThatIsStopping(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	held, release := harness.Held(answerOK)
	defer release()
	s.downstream.On("/book", held)
	patient := s.patient("patient-1")
	c := prepare(t, patient, "book", slot(1))

	ctx, hangUp := context.WithCancel(t.Context())
	var caller sync.WaitGroup
	caller.Go(func() { _, _ = patient.Confirm(ctx, c.CommandID, "key-1", contracts.ConfirmRequest{Digest: c.Digest}) })
	harness.Eventually(t, "the write has arrived", func() bool { return len(s.writes()) == 1 })
	hangUp()
	caller.Wait()
	s.beginStop(t)
	other := s.peer(t)
	release()
	s.Wait()

	expectState(t, current(t, other.via(patient), c), contracts.StateSucceeded)
	s.expectSent(t, c)
}
