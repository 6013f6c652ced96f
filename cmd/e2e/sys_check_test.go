package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func TestSYS04_ACheckThatPassesComesAfterTheConfirmAndBeforeTheOneWrite(t *testing.T) {
	t.Parallel()
	s := sysSite(t, sysCatalog)
	patient := s.patient("patient-1")
	prepared := prepare(t, patient, "pay", `{"invoice":"i-1"}`)
	s.expectWrites(t, "", 0)

	paid := confirm(t, patient, prepared)
	expectState(t, paid, contracts.StateSucceeded)
	if ledger := s.downstream.Ledger(""); len(ledger) != 2 || ledger[0].Path != "/due" || ledger[0].Body != `{"invoice":"i-1"}` || ledger[1].Path != "/pay" {
		t.Errorf("the downstream received %+v", ledger)
	}
	if steps := sysSteps(t, s, paid); !slices.Equal(steps, []string{"prepared", "confirmed", "checked", "claimed", "succeeded"}) {
		t.Errorf("the steps are %v", steps)
	}
}

func TestSYS04_ACheckThatSaysNoOrCannotAnswerStopsTheWrite(t *testing.T) {
	t.Parallel()
	s := sysSite(t, sysCatalog)
	patient := s.patient("patient-1")
	for _, c := range []struct {
		check http.HandlerFunc
		code  string
	}{
		{harness.Answer(http.StatusConflict, `{}`), "CHECK_REFUSED"},
		{harness.Answer(http.StatusInternalServerError, `{}`), "CHECK_UNANSWERED"},
		{harness.Answer(http.StatusRequestTimeout, `{}`), "CHECK_UNANSWERED"},
		{harness.HangUp, "CHECK_UNANSWERED"},
		{http.RedirectHandler("/hold", http.StatusTemporaryRedirect).ServeHTTP, "CHECK_UNANSWERED"},
		{func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "9") }, "CHECK_UNANSWERED"},
	} {
		s.downstream.On("/free", c.check)
		expectError(t, prepare(t, patient, "hold", `{"slotId":"s-1"}`), contracts.StateFailed, c.code)
	}
	s.downstream.On("/free", harness.Hang)
	s.publish(t, edited(t, sysCatalog, `/free", timeout: 1m`, `/free", timeout: 200ms`))
	expectError(t, prepare(t, patient, "hold", `{"slotId":"s-1"}`), contracts.StateFailed, "CHECK_UNANSWERED")
	s.expectWrites(t, "/hold", 0)

	s.publish(t, sysCatalog)
	s.downstream.On("/free", harness.Answer(http.StatusOK, `{}`))
	expectState(t, prepare(t, patient, "hold", `{"slotId":"s-1"}`), contracts.StateSucceeded)
	s.expectWrites(t, "/hold", 1)
}

func TestSYS04_ACheckThatAlwaysAnswers200IsJudgedByItsRules(t *testing.T) {
	t.Parallel()
	s := sysSite(t, sysCatalog)
	patient := s.patient("patient-1")
	pay := func(answer string) contracts.Command {
		s.downstream.On("/due", harness.Answer(http.StatusOK, answer))
		return confirm(t, patient, prepare(t, patient, "pay", `{"invoice":"i-1"}`))
	}
	refused := pay(`{"code": 1, "msg": "It is already paid."}`)
	if expectError(t, refused, contracts.StateFailed, "CHECK_REFUSED"); !strings.Contains(refused.Message, "It is already paid.") {
		t.Errorf("the patient hears %q", refused.Message)
	}
	for _, unclear := range []string{`{"code": 7}`, `{}`, `<html>`, ``} {
		expectError(t, pay(unclear), contracts.StateFailed, "CHECK_UNANSWERED")
	}
	s.expectWrites(t, "/pay", 0)
}

func TestSYS04_WhatChangesOnAnotherNodeDuringASlowCheckStopsTheWrite(t *testing.T) {
	t.Parallel()
	p := sysTwoNodes(t, edited(t, sysCatalog, "    check: {http", "    startWithin: 1h\n    check: {http"))
	during := func(user string, change func()) contracts.Command {
		slow, release := harness.Held(harness.Answer(http.StatusOK, `{}`))
		defer release()
		p.downstream.On("/free", slow)
		c := prepare(t, p.patient(user), "hold", `{"slotId":"`+user+`"}`, contracts.WaitFor(0))
		harness.Eventually(t, "the check has begun", func() bool {
			return slices.ContainsFunc(p.downstream.Ledger("/free"), func(r harness.Received) bool { return strings.Contains(r.Body, user) })
		})
		change()
		release()
		return awaitState(t, p.As(operatorSecret), c.CommandID, contracts.StateFailed)
	}
	expectError(t, during("patient-1", func() {
		harness.Must(p.other.As(operatorSecret).Revoke(t.Context(), contracts.RevocationRequest{User: "patient-1"}))(t)
	}), contracts.StateFailed, "FORBIDDEN")
	expectError(t, during("patient-2", func() {
		harness.Must(p.other.As(adminSecret).PublishCatalog(t.Context(), edited(t, sysCatalog, "/free", "/vacant")))(t)
	}), contracts.StateFailed, "POLICY_CHANGED")
	p.expectWrites(t, "/hold", 0)
}
