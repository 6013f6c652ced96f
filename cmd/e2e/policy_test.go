package e2e

import (
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

// redefinitions are the ways to change or withdraw the tool book.
var redefinitions = map[string]func(*testing.T, *site) (undo func()){
	"its call":        publishing("${DOWNSTREAM}/book", "${DOWNSTREAM}/elsewhere"),
	"its input":       publishing("count: {type: number}", "count: {type: integer}"),
	"its description": publishing("Book a slot", "Cancel a slot"),
	"its risk":        publishing("risk: L2\n    description", "risk: L1\n    description"),
	"its name":        publishing("name: book\n    tenant: mercy", "name: reserve\n    tenant: mercy", bookGrant, "tools: [reserve]"),
}

func TestCMD09_AToolThatChangedAfterThePrepareMustBePreparedAgain(t *testing.T) {
	t.Parallel()
	s, _ := newSiteOnNATS(t, usualCatalog)
	other, patient := s.peer(t), s.patient("patient-1")

	for name, change := range redefinitions {
		t.Log("changing", name)
		c := prepare(t, patient, "book", slot(1))
		undo := change(t, other)
		expectProblem(t, errorOf(tryConfirm(t, patient, c)), contracts.CodePolicyChanged)
		expectState(t, current(t, patient, c), contracts.StatePrepared)
		undo()
	}
	s.expectWrites(t, "", 0)

	undisturbed := prepare(t, patient, "book", slot(2))
	other.publish(t, edited(t, usualCatalog, "Hold a slot", "Keep a slot", "${DOWNSTREAM}/grace", "${DOWNSTREAM}/elsewhere"))
	expectState(t, confirm(t, patient, undisturbed), contracts.StateSucceeded)

	redefinitions["its call"](t, other)
	again := book(t, patient, slot(1))
	s.expectSent(t, undisturbed, again)
	s.expectWrites(t, "/elsewhere", 1)
}

func TestCMD09_AToolThatChangedAfterTheConfirmIsNotCalled(t *testing.T) {
	t.Parallel()
	s := newSite(t, oneAtATime(t))
	other := s.peer(t)
	other.inFlight(t, other.patient("patient-2"), slot(1))

	for name, change := range redefinitions {
		t.Log("changing", name)
		s.changeBeforeTheClaim(t, other, change, "POLICY_CHANGED")
	}
	s.expectWrites(t, "", 1+len(redefinitions))
}

func TestCMD20_ARestartWithAnOlderCatalogFileLeavesTheNewerInForce(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	patient := s.patient("patient-1")
	s.publish(t, edited(t, usualCatalog, bookGrant, "tools: [find, book]"))
	s.Stop()

	s.Node = s.config.Start(t)
	for _, node := range []*site{s, s.peer(t)} {
		expectProblem(t, errorOf(node.via(patient).Prepare(t.Context(), "key-1", request("hold", slot(1)))), contracts.CodeForbidden)
		expectMentions(t, node.Stderr.String(), "a newer catalog stays in force")
	}
	s.expectWrites(t, "", 0)

	// Editing the file is how to change the catalog with a restart.
	s.Stop()
	s.config.Catalog = edited(t, usualCatalog, "Hold a slot", "Keep a slot")
	s.Node = s.config.Start(t)
	held := harness.Must(s.via(patient).Prepare(t.Context(), "key-1", request("hold", slot(1))))(t)
	s.expectSent(t, held)
}
