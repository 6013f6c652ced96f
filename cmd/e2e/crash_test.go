package e2e

import (
	"fmt"
	"net/http"
	"path"
	"slices"
	"sync"
	"syscall"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

// errand is one write that a caller sees through, with the same keys however often it has to ask.
type errand struct {
	key, tool string
	// acknowledged is the last answer that the caller got.
	acknowledged contracts.Command
}

func (e *errand) run(t *testing.T, user contracts.Client) error {
	c, err := user.Prepare(t.Context(), e.key, request(e.tool, fmt.Sprintf(`{"slotId":%q}`, e.key)))
	if err != nil {
		return err
	}
	if known := e.acknowledged; known.CommandID != "" && (c.CommandID != known.CommandID || known.State == contracts.StateSucceeded && c.State != known.State) {
		t.Errorf("%+v was acknowledged, and is now %+v", known, c)
	}
	if e.acknowledged = c; e.tool == "book" {
		if c, err = user.Confirm(t.Context(), c.CommandID, e.key, contracts.ConfirmRequest{Digest: c.Digest}); err == nil {
			e.acknowledged = c
		}
	}
	return err
}

// killUnderLoad runs errands from many callers, kills the node in their midst, and returns all that were begun.
func (s *site) killUnderLoad(t *testing.T, user contracts.Client, round int) []*errand {
	t.Helper()
	begun, before := make([][]*errand, 16), len(s.writes())
	var callers sync.WaitGroup
	defer callers.Wait()
	defer s.Kill()
	for caller := range begun {
		callers.Go(func() {
			for n := range 1000 {
				e := &errand{key: fmt.Sprint("key-", round, "-", caller, "-", n), tool: []string{"book", "hold"}[(caller+n)%2]}
				if begun[caller] = append(begun[caller], e); e.run(t, user) != nil {
					return
				}
			}
		})
	}
	harness.Eventually(t, "the load is under way", func() bool { return len(s.writes()) > before+60 })
	s.Kill()
	callers.Wait()
	return slices.Concat(begun...)
}

// answerStatusFromLedger makes the status tool tell the truth.
func (s *site) answerStatusFromLedger() {
	s.downstream.On("/status", func(w http.ResponseWriter, r *http.Request) {
		state := "absent"
		if s.writes()[path.Base(r.URL.Path)] > 0 {
			state = "succeeded"
		}
		harness.Answer(http.StatusOK, `{"state":"`+state+`"}`)(w, r)
	})
}

func TestCMD19_KillingANodeUnderLoadDoublesNothingAndLosesNothing(t *testing.T) {
	t.Parallel()
	// Every hold is claimed with its confirm, and most bookings go through the queue.
	s := newSite(t, edited(t, usualCatalog,
		bookWindow, bookWindow+"\n    concurrency: 2", "timeout: 30s", "timeout: 1s", "every: 200ms", "every: 200ms, absentAfter: 1ms",
		`"${DOWNSTREAM}/hold"}}`, `"${DOWNSTREAM}/hold", timeout: 1s}}`+
			"\n    "+`status: {http: {url: "${DOWNSTREAM}/status/{commandId}"}, every: 200ms, absentAfter: 1ms}`))
	s.answerStatusFromLedger()
	patient := s.patient("patient-1")

	var errands []*errand
	for round := range 3 {
		errands = append(errands, s.killUnderLoad(t, s.via(patient), round)...)
		s.Node = s.config.Start(t)
	}
	patient = s.via(patient)

	// This comes before any retry, which could make a lost command anew.
	kept := map[string]contracts.State{}
	for _, c := range allCommands(t, patient, "", contracts.MaxPageSize) {
		kept[c.CommandID] = c.State
	}
	for _, e := range errands {
		if c := e.acknowledged; c.CommandID != "" && (kept[c.CommandID] == "" || c.State != contracts.StatePrepared && kept[c.CommandID] == contracts.StatePrepared) {
			t.Errorf("a command that was acknowledged as %s is now %q", c.State, kept[c.CommandID])
		}
	}

	var succeeded []contracts.Command
	for _, e := range errands {
		harness.Eventually(t, "the errand is settled", func() bool {
			harness.Check(t, e.run(t, patient))
			return e.acknowledged.State == contracts.StateSucceeded || e.acknowledged.State == contracts.StateFailed
		})
		if e.acknowledged.State == contracts.StateSucceeded {
			succeeded = append(succeeded, e.acknowledged)
		}
	}
	s.expectSent(t, succeeded...)
	harness.Must(s.As(adminSecret).Verify(t.Context()))(t)
}

func TestCMD19_AWriteWhoseNodeFallsSilentIsUnknownAndNoOtherNodeSendsIt(t *testing.T) {
	t.Parallel()
	s, _ := newSiteOnNATS(t, edited(t, usualCatalog, "timeout: 30s", "timeout: 3s"))
	frozen, survivor, patient := s.peer(t), s.peer(t), s.patient("patient-1")
	orphaned, _ := s.inFlight(t, patient, slot(1))
	s.Kill()
	delayed, release := frozen.inFlight(t, frozen.via(patient), slot(2))
	frozen.Signal(syscall.SIGSTOP)
	patient = survivor.via(patient)

	for _, c := range []contracts.Command{orphaned, delayed} {
		expectError(t, awaitState(t, patient, c.CommandID, contracts.StateUnknown), contracts.StateUnknown, "LEASE_ENDED")
		expectProblem(t, errorOf(tryConfirm(t, patient, prepare(t, patient, "book", string(c.Arguments)))), contracts.CodeEquivalentCommandOpen)
	}
	release()
	frozen.Signal(syscall.SIGCONT)
	harness.Eventually(t, "the late report is recorded", func() bool {
		return len(stepsOf(t, survivor.As(operatorSecret), delayed.TraceID)) == 5
	})
	s.answerStatusFromLedger()
	awaitState(t, patient, orphaned.CommandID, contracts.StateSucceeded)
	awaitState(t, patient, delayed.CommandID, contracts.StateSucceeded)
	s.expectSent(t, orphaned, delayed)
}
