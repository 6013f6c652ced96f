package e2e

import (
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

// No format has been released, so these tests make an earlier one by taking migrations back, and a later one by
// raising its numbers.
const firstViews = `
	drop table countersign.rebuild, countersign.rebuilt_intact, countersign.rebuilt_activity, countersign.rebuilt_deadlines,
		countersign.rebuilt_model_usage, countersign.rebuilt_command_usage, countersign.model_usage, countersign.command_usage,
		countersign.rebuilt_progress, countersign.progress;
	delete from countersign.views_migrations where version_id > 1`

func TestOPS11_AnEarlierFormatOpensWholeAndALaterOneIsRefusedUnchanged(t *testing.T) {
	t.Parallel()
	s := sseStart(t)
	patient, database := s.patient("patient-1"), s.config.Database
	booked, waiting := book(t, patient, slot(1)), prepare(t, patient, "book", slot(2))
	gateAsk(t, patient, "talker", "Hello").expect(t, "", "Noted.")
	want := s.viewRows(t, database)
	s.Stop()
	runSQL(t, database, firstViews)

	// The views are behind, so a refusal that came after their migration would show.
	later := map[string]string{
		"update countersign.events set schema = 2 where position = 3": "update countersign.events set schema = 1",
	}
	for _, table := range cliSQL(t, database, "select 'countersign.' || tablename from pg_tables where tablename like '%migrations'") {
		later["insert into "+table+" (version_id, is_applied) values (9999, true)"] = "delete from " + table + " where version_id = 9999"
	}
	for raise, lower := range later {
		runSQL(t, database, raise)
		before := allRows(t, database)
		cliFails(t, s.config.Launch(t), 1, "a later release wrote this database")
		regExpectSame(t, raise, allRows(t, database), before)
		runSQL(t, database, lower)
	}

	s.Node = s.config.Start(t)
	awaitRebuild(t, s.As(adminSecret))
	regExpectSame(t, "the rows", s.viewRows(t, database), want)

	// A node that is running reads no event of a later schema either.
	runSQL(t, database, "update countersign.events set schema = 2 where position = 3")
	expectProblem(t, errorOf(s.via(patient).Command(t.Context(), booked.CommandID)), contracts.CodeInternal)
	gateExpect(t, "the exit code of rebuild", harness.Launch(t, nil, cliAt(s.Node, adminSecret, "rebuild")...).Wait(), 1)
	expectMentions(t, s.Stderr.String(), "schema 2 of command.confirmed is unknown to this release", "a later release wrote the event at position 3")
	regExpectSame(t, "the rows", s.viewRows(t, database), want)
	runSQL(t, database, "update countersign.events set schema = 1")

	expectKept(t, s.via(patient), booked)
	expectState(t, confirm(t, s.via(patient), waiting), contracts.StateSucceeded)
	harness.Must(s.As(adminSecret).Verify(t.Context()))(t)
}
