package e2e

import (
	"slices"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

// everyPage follows a list's cursors to its end.
func everyPage[T any](t *testing.T, limit int, fetch func(contracts.Page) (items []T, next string)) (all []T) {
	t.Helper()
	page := contracts.Page{Limit: limit}
	for range 100 {
		items, next := fetch(page)
		if len(items) > limit {
			t.Fatalf("a page has %d items, past its limit of %d", len(items), limit)
		}
		if all, page.Cursor = append(all, items...), next; next == "" {
			return all
		}
	}
	t.Fatal("the list does not end")
	return nil
}

func allCommands(t *testing.T, caller contracts.Client, state contracts.State, limit int) []contracts.Command {
	t.Helper()
	return everyPage(t, limit, func(page contracts.Page) ([]contracts.Command, string) {
		list := harness.Must(caller.Commands(t.Context(), state, page))(t)
		return list.Items, list.NextCursor
	})
}

func expectListed(t *testing.T, caller contracts.Client, state contracts.State, want ...contracts.Command) []contracts.Command {
	t.Helper()
	got := allCommands(t, caller, state, 2)
	if !slices.EqualFunc(got, want, func(a, b contracts.Command) bool { return a.CommandID == b.CommandID && a.State == b.State }) {
		t.Fatalf("the list for the state %q is\n%s\nwant\n%s", state, asText(t, got), asText(t, want))
	}
	return got
}

func TestCommandsAreListedToTheirOwnerAndWithoutContentToAnOperator(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	patient, neighbour, operator := s.patient("patient-1"), s.patient("patient-2"), s.As(operatorSecret)
	first, second := book(t, patient, slot(1)), book(t, patient, slot(2))
	neighbours, doubted := book(t, neighbour, slot(3)), s.inDoubt(t, patient, slot(4))
	prepared, last := prepare(t, patient, "book", slot(5)), book(t, patient, slot(6))
	foreign := book(t, s.User(foreignSecret, contracts.TokenRequest{User: "patient-1"}), slot(7))

	expectMentions(t, asText(t, expectListed(t, patient, "", last, prepared, doubted, second, first)), `"s-1"`, prepared.Digest, `"ok":true`)
	expectListed(t, patient, contracts.StateSucceeded, last, second, first)
	expectListed(t, patient, contracts.StateRejected)
	expectListed(t, neighbour, "", neighbours)
	expectListed(t, operator, contracts.StateUnknown, doubted)
	expectListed(t, s.As(foreignSecret), "", foreign)
	seen := append(expectListed(t, operator, "", last, prepared, doubted, neighbours, second, first), current(t, operator, prepared))
	expectSilentOn(t, asText(t, seen), "slotId", "patient-", prepared.Digest, `"ok"`)

	// A command that arrives between two pages moves nothing.
	page := harness.Must(patient.Commands(t.Context(), "", contracts.Page{Limit: 4}))(t)
	prepare(t, patient, "book", slot(8))
	if rest := harness.Must(patient.Commands(t.Context(), "", contracts.Page{Cursor: page.NextCursor}))(t).Items; len(rest) != 1 || rest[0].CommandID != first.CommandID {
		t.Errorf("the second page is %+v", rest)
	}

	expectProblem(t, errorOf(patient.Commands(t.Context(), "DONE", contracts.Page{})), contracts.CodeInvalidArgument)
	for _, bad := range []contracts.Page{{Cursor: "next"}, {Cursor: "1-2-3"}, {Limit: -1}, {Limit: contracts.MaxPageSize + 1}} {
		expectProblem(t, errorOf(patient.Commands(t.Context(), "", bad)), contracts.CodeInvalidArgument)
	}
	expectProblem(t, errorOf(s.As(kioskSecret).Commands(t.Context(), "", contracts.Page{})), contracts.CodeUserRequired)
}

func expectTraces(t *testing.T, reader contracts.Client, filter contracts.TraceFilter, want ...contracts.Command) {
	t.Helper()
	got := everyPage(t, 2, func(page contracts.Page) ([]contracts.TraceSummary, string) {
		list := harness.Must(reader.Traces(t.Context(), filter, page))(t)
		return list.Items, list.NextCursor
	})
	if !slices.EqualFunc(got, want, func(a contracts.TraceSummary, b contracts.Command) bool { return a.TraceID == b.TraceID }) {
		t.Fatalf("the traces for %+v are\n%s\nwant those of\n%s", filter, asText(t, got), asText(t, want))
	}
	expectSilentOn(t, asText(t, got), "child-", "parent-", "slotId")
}

func TestTracesAreListedOnceEachBySubjectDeviceAndTime(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	// Signing in at a device is a step too, so it goes in the command's trace.
	visitIn := func(traceID, secret, subject, device string) contracts.Command {
		arrival, trace := contracts.TokenRequest{User: "parent-1", Subject: subject, DeviceID: device}, contracts.InTrace(traceID)
		token := harness.Must(s.As(secret).MintToken(t.Context(), arrival, trace))(t)
		return prepare(t, s.As(token.Token), "book", slot(1), trace)
	}
	visit := func(secret, subject, device string) contracts.Command {
		return visitIn(newTraceID(), secret, subject, device)
	}
	a, b := visit(kioskSecret, "child-1", "lobby-1"), visit(kioskSecret, "child-2", "lobby-1")
	c, d := visit(kioskSecret, "child-1", "lobby-2"), visit(kioskSecret, "child-1", "lobby-1")
	visitIn(a.TraceID, kioskSecret, "child-1", "lobby-1")
	foreign := visit(foreignSecret, "child-1", "lobby-1")

	reader := s.As(analystSecret)
	expectTraces(t, reader, contracts.TraceFilter{}, d, c, b, a)
	expectTraces(t, reader, contracts.TraceFilter{Subject: "child-1"}, d, c, a)
	expectTraces(t, reader, contracts.TraceFilter{Subject: "parent-1"})
	expectTraces(t, reader, contracts.TraceFilter{DeviceID: "lobby-1"}, d, b, a)
	expectTraces(t, reader, contracts.TraceFilter{Subject: "child-1", DeviceID: "lobby-2"}, c)
	expectTraces(t, reader, contracts.TraceFilter{From: b.CreatedAt, To: d.CreatedAt}, c, b)
	expectTraces(t, s.As(foreignSecret), contracts.TraceFilter{Subject: "child-1", DeviceID: "lobby-1"}, foreign)
}

func TestWhatOneNodeAcknowledgedIsReadAtOnceOnAnother(t *testing.T) {
	t.Parallel()
	s, _ := newSiteOnNATS(t, usualCatalog)
	other, patient := s.peer(t), s.patient("patient-1")
	elsewhere := other.via(patient)

	for i := range 10 {
		c := prepare(t, patient, "book", slot(i))
		expectListed(t, elsewhere, contracts.StatePrepared, c)
		expectTraces(t, other.As(operatorSecret), contracts.TraceFilter{From: c.CreatedAt}, c)
		expectState(t, current(t, elsewhere, c), contracts.StatePrepared)

		confirm(t, patient, c)
		other.expectSteps(t, c.TraceID, stepsOfASuccess...)
		expectListed(t, elsewhere, contracts.StatePrepared)
		expectState(t, current(t, elsewhere, c), contracts.StateSucceeded)
	}
}
