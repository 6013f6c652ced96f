package e2e

import (
	"slices"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func TestSYS06_TheSamePatientAndSlotAreRefusedUntilUndone(t *testing.T) {
	t.Parallel()
	p := sysTwoNodes(t, sysCatalog)
	patient := p.patient("patient-1")
	booked := sysDone(t, patient, "book", sysBooking("s-1"))

	if refusal := sysExpectBlocked(t, p.elsewhere(patient), "s-1"); refusal.CommandID != booked.CommandID || refusal.State != contracts.StateSucceeded {
		t.Errorf("the owner is told %+v", refusal)
	}
	for _, other := range []contracts.Client{
		p.User(kioskSecret, contracts.TokenRequest{User: "parent-1", Subject: "patient-1"}), p.User(sysAppSecret, contracts.TokenRequest{User: "patient-1"}),
	} {
		if refusal := sysExpectBlocked(t, other, "s-1"); refusal.CommandID != "" || refusal.State != "" {
			t.Errorf("somebody else is told %+v", refusal)
		}
	}
	expectState(t, prepare(t, patient, "cancel", `{"bookingId":9007199254740993}`), contracts.StateSucceeded)
	sysExpectBlocked(t, patient, "s-1")
	p.expectWrites(t, "/book", 1)

	sysDone(t, patient, "book", sysBooking("s-2"))
	sysDone(t, p.patient("patient-2"), "book", sysBooking("s-1"))
	expectState(t, sysUndo(t, patient, booked, "key-1"), contracts.StateSucceeded)
	sysExpectBlocked(t, patient, "s-2")
	sysDone(t, p.elsewhere(patient), "book", sysBooking("s-1"))
	p.expectWrites(t, "/book", 4)
}

func TestSYS06_OfManyHoldsConfirmedAtOnceOneIsBooked(t *testing.T) {
	t.Parallel()
	p := sysTwoNodes(t, sysCatalog)
	patient := p.patient("patient-1")
	rivals, faults := make([]contracts.Command, 16), make([]error, 16)
	for i := range rivals {
		rivals[i] = prepare(t, patient, "book", sysBooking("s-1"))
	}
	together(len(rivals), func(i int) { _, faults[i] = tryConfirm(t, p.everywhere(patient)[i%2], rivals[i]) })
	if rest := slices.DeleteFunc(faults, func(err error) bool { return hasCode(err, contracts.CodeEquivalentCommandOpen) }); len(rest) != 1 || rest[0] != nil {
		t.Errorf("beside refusals, the confirms gave %v", rest)
	}
	p.expectWrites(t, "/book", 1)
}

func TestSYS06_TheRefusalEndsWhenAfterSuccessHasPassed(t *testing.T) {
	t.Parallel()
	const afterSuccess = 2 * time.Second
	s := sysSite(t, edited(t, sysCatalog, "24h", afterSuccess.String()))
	patient := s.patient("patient-1")
	again, began := prepare(t, patient, "book", sysBooking("s-1")), time.Now()
	booked := sysDone(t, patient, "book", sysBooking("s-1"))

	harness.Eventually(t, "the slot can be booked again", func() bool {
		_, err := tryConfirm(t, patient, again)
		if !hasCode(err, contracts.CodeEquivalentCommandOpen) {
			harness.Check(t, err)
		}
		return err == nil
	})
	if time.Since(began) < afterSuccess || !slices.Contains(sysSteps(t, s, booked), "released") {
		t.Errorf("it was booked again after %v and the steps %v", time.Since(began), sysSteps(t, s, booked))
	}
	s.expectWrites(t, "/book", 2)
}

func TestSYS06_NoEditOfTheCatalogFreesWhatIsHeld(t *testing.T) {
	t.Parallel()
	s := sysSite(t, sysCatalog)
	patient := s.patient("patient-1")
	booked := sysDone(t, patient, "book", sysBooking("s-1"))
	without := edited(t, sysCatalog, sysExclusive, "")
	for _, versions := range [][]string{
		{edited(t, sysCatalog, "[subject, args.slotId]", "[args.slotId, subject]")},
		{edited(t, sysCatalog, "[subject, args.slotId]", "[args.holdId]")},
		{edited(t, sysCatalog, "24h", "1ms")},
		{edited(t, sysCatalog, "key: [subject, args.slotId], ", "")},
		{without},
		{edited(t, without, "name: book", "name: reserve", "[book, cancel, ", "[cancel, ", "[book, cancel]", "[cancel]"), without},
	} {
		for _, catalog := range versions {
			s.publish(t, catalog)
		}
		sysExpectBlocked(t, patient, "s-1")
	}
	s.Kill()
	s.Node = s.config.Start(t)
	patient = s.As(patient.Credential)
	sysExpectBlocked(t, patient, "s-1")
	s.expectWrites(t, "/book", 1)

	expectState(t, sysUndo(t, patient, booked, "key-1"), contracts.StateSucceeded)
	sysDone(t, patient, "book", sysBooking("s-1"))
}

func TestSYS06_AKeyThatCannotBeWorkedOutPreparesNothing(t *testing.T) {
	t.Parallel()
	s := sysSite(t, edited(t, sysCatalog, "[subject, args.slotId]", "[attributes.hisId, args.slotId]"))
	expectProblem(t, errorOf(s.patient("patient-1").Prepare(t.Context(), "key-1", request("book", sysBooking("s-1")))), contracts.CodeInvalidArgument)
	s.expectWrites(t, "", 0)
}
