package e2e

import (
	"net/http"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func newSiteBehindProxy(t *testing.T, catalog string) (s *site, store *harness.Proxy) {
	t.Helper()
	s = planSite(t, catalog)
	store, s.config.Database = harness.ProxyDatabase(t, s.config.Database)
	s.Node = s.config.Start(t)
	return s, store
}

// untilAvailable repeats a call, as a caller should, for as long as it gets 503.
func untilAvailable[T any](t *testing.T, call func() (T, error)) (value T) {
	t.Helper()
	var err error
	harness.Eventually(t, "the engine is available", func() bool {
		value, err = call()
		return !hasCode(err, contracts.CodeUnavailable)
	})
	harness.Check(t, err)
	return value
}

func TestCMD14_WhileTheStoreIsDownNothingIsSentAndThenTheNodeRecovers(t *testing.T) {
	t.Parallel()
	s, store := newSiteBehindProxy(t, usualCatalog)
	patient := s.patient("patient-1")
	c := prepare(t, patient, "book", slot(1))

	store.Cut()
	refusal := postConfirm(t, patient, c, "key-1")
	if refusal.expect(t, http.StatusServiceUnavailable, "UNAVAILABLE"); refusal.header.Get("Retry-After") == "" {
		t.Error("the refusal has no Retry-After")
	}
	expectSilentOn(t, refusal.body, "127.0.0.1", "postgres")
	expectProblem(t, errorOf(patient.Prepare(t.Context(), "key-2", request("hold", slot(2)))), contracts.CodeUnavailable)
	expectProblem(t, errorOf(patient.Command(t.Context(), c.CommandID)), contracts.CodeUnavailable)
	expectProblem(t, errorOf(callTool(t, patient, "find", `{}`)), contracts.CodeUnavailable)
	s.expectWrites(t, "", 0)

	store.Restore()
	// Neither refused request went through behind its caller's back.
	listed := untilAvailable(t, func() (contracts.CommandList, error) { return patient.Commands(t.Context(), "", contracts.Page{}) }).Items
	if len(listed) != 1 || listed[0].State != contracts.StatePrepared {
		t.Fatalf("the commands are %+v", listed)
	}
	booked := untilAvailable(t, func() (contracts.Command, error) {
		return patient.Confirm(t.Context(), c.CommandID, "key-1", contracts.ConfirmRequest{Digest: c.Digest})
	})
	expectState(t, booked, contracts.StateSucceeded)
	s.expectSent(t, c)
}

func TestCMD14_AnAnswerThatComesWhileTheStoreIsDownIsKeptAndNoQueuedWriteLeaves(t *testing.T) {
	t.Parallel()
	s, store := newSiteBehindProxy(t, oneAtATime(t))
	patient := s.patient("patient-1")
	running, release := s.inFlight(t, patient, slot(1))
	waiting := queued(t, patient, slot(2))

	store.Cut()
	attempts := store.Accepted()
	release()
	harness.Eventually(t, "the node has kept trying the store", func() bool { return store.Accepted() > attempts+20 })
	s.expectSent(t, running)

	store.Restore()
	awaitState(t, patient, running.CommandID, contracts.StateSucceeded)
	awaitState(t, patient, waiting.CommandID, contracts.StateSucceeded)
	s.expectSent(t, running, waiting)
}
