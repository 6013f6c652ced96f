package e2e

import (
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func TestABusyNodeLeavesACommandToAnotherAndItsCallerGetsTheOutcome(t *testing.T) {
	t.Parallel()
	s, _ := newSiteOnNATS(t, edited(t, oneAtATime(t), "timeout: 30s", "timeout: 5m"))
	s.peer(t)
	patient := s.patient("patient-1")
	running, _ := s.inFlight(t, patient, slot(0))

	sent := []contracts.Command{running}
	for i := range 4 {
		c := book(t, patient, slot(i+1))
		expectState(t, c, contracts.StateSucceeded)
		sent = append(sent, c)
	}
	expectState(t, current(t, patient, running), contracts.StateExecuting)
	s.expectSent(t, sent...)
}

func TestTwoNodesWorkOffAQueueOnceEachWithinTheToolsConcurrency(t *testing.T) {
	t.Parallel()
	s, _ := newSiteOnNATS(t, oneAtATime(t))
	patient := s.patient("patient-1")
	atNode := []contracts.Client{patient, s.peer(t).via(patient)}
	var inside atomic.Int32
	held, release := harness.Held(func(http.ResponseWriter, *http.Request) {})
	defer release()
	s.downstream.On("/book", func(w http.ResponseWriter, r *http.Request) {
		if at := inside.Add(1); int(at) > len(atNode) {
			t.Errorf("%d writes are in flight", at)
		}
		defer inside.Add(-1)
		held(w, r)
	})

	commands := make([]contracts.Command, 40)
	for i := range commands {
		commands[i] = confirm(t, atNode[i%2], prepare(t, patient, "book", slot(i)), noWait)
	}
	release()
	for _, c := range commands {
		awaitState(t, patient, c.CommandID, contracts.StateSucceeded)
	}
	s.expectSent(t, commands...)
}

func TestADeadToolStarvesNoOther(t *testing.T) {
	t.Parallel()
	s := newSite(t, edited(t, oneAtATime(t), "Hold a slot", "Hold a slot\n    concurrency: 1", "timeout: 30s", "timeout: 5m"))
	patient := s.patient("patient-1")
	stuck, _ := s.inFlight(t, patient, slot(0))
	// The backlog is longer than a node takes from the shared queue at once.
	together(10, func(i int) {
		for n := range 30 {
			c, err := patient.Prepare(t.Context(), slot(i*30+n+1), request("book", slot(i*30+n+1)))
			if err == nil {
				_, err = tryConfirm(t, patient, c, noWait)
			}
			if err != nil {
				t.Error(err)
			}
		}
	})

	held, release := harness.Held(answerOK)
	defer release()
	s.downstream.On("/hold", held)
	direct, behind := prepare(t, patient, "hold", slot(1), noWait), prepare(t, patient, "hold", slot(2), noWait)
	expectState(t, behind, contracts.StateConfirmed)
	release()
	awaitState(t, patient, behind.CommandID, contracts.StateSucceeded)
	harness.Must(callTool(t, patient, "find", `{}`))(t)
	sameName := book(t, s.User(foreignSecret, contracts.TokenRequest{User: "patient-1"}), slot(1))
	s.expectSent(t, stuck, direct, behind, sameName)
}

func TestACommandThatWaitsTooLongForAWorkerFailsUnsent(t *testing.T) {
	t.Parallel()
	s := newSite(t, edited(t, oneAtATime(t), bookWindow, bookWindow+"\n    startWithin: 200ms"))
	patient := s.patient("patient-1")
	running, release := s.inFlight(t, patient, slot(1))

	expectError(t, book(t, patient, slot(2)), contracts.StateFailed, "NOT_STARTED")
	release()
	awaitState(t, patient, running.CommandID, contracts.StateSucceeded)
	s.Stop()
	s.expectSent(t, running)
}

func TestAWaitThatRunsOutAnswers202AndTheSameKeyJoinsTheCommand(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	held, release := harness.Held(answerOK)
	defer release()
	s.downstream.On("/book", held)
	s.downstream.On("/hold", held)
	patient := s.patient("patient-1")
	c := prepare(t, patient, "book", slot(1))
	const hold = `{"tool":"hold","arguments":{"slotId":"s-1"}}`

	postConfirm(t, patient, c, "key-1", noWait).expect(t, http.StatusAccepted, `"state":"EXECUTING"`)
	postText(t, patient, "/v2/commands", "key-1", hold, noWait).expect(t, http.StatusAccepted, `"state":"EXECUTING"`)
	began := time.Now()
	postConfirm(t, patient, c, "key-1", contracts.WaitFor(time.Second)).expect(t, http.StatusAccepted, `"state":"EXECUTING"`)
	if waited := time.Since(began); waited < time.Second {
		t.Errorf("the answer came after %v, before the wait was over", waited)
	}

	release()
	postConfirm(t, patient, c, "key-1").expect(t, http.StatusOK, `"state":"SUCCEEDED"`)
	postText(t, patient, "/v2/commands", "key-1", hold).expect(t, http.StatusCreated, `"state":"SUCCEEDED"`)
	s.expectWrites(t, "", 2)
}
