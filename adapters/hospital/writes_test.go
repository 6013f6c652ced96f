package hospital_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/adapters/hospital"
)

func TestRepeatedBookingBooksTwice(t *testing.T) {
	f := open(t)
	book := booking("ann", slotA, f.hold("ann", slotA))
	first, second := accepted[hospital.BookAnswer](f, book), accepted[hospital.BookAnswer](f, book)
	if first.SlotID != slotA || first.BookingID == second.BookingID {
		t.Fatalf("booked %+v, then %+v", first, second)
	}
}

func TestBookingNeedsOwnLiveHoldOnThatSlot(t *testing.T) {
	f := open(t)
	hold, released := f.hold("ann", slotA), f.hold("ann", slotB)
	accepted[hospital.ReleaseAnswer](f, releasing("ann", released))

	f.refused(http.StatusNotFound, "NO_SUCH_HOLD", booking("ann", slotA, "made-up"))
	f.refused(http.StatusNotFound, "NO_SUCH_HOLD", booking("bob", slotA, hold))
	f.refused(http.StatusConflict, "HOLD_FOR_OTHER_SLOT", booking("ann", slotB, hold))
	f.refused(http.StatusConflict, "HOLD_ENDED", booking("ann", slotB, released))
	f.advance(10 * time.Minute)
	f.refused(http.StatusConflict, "HOLD_ENDED", booking("ann", slotA, hold))
}

func TestHoldKeepsOthersOutUntilItEnds(t *testing.T) {
	f := open(t)
	ann := accepted[hospital.HoldAnswer](f, holding("ann", slotA))
	if !ann.ExpiresAt.Equal(start.Add(10 * time.Minute)) {
		t.Fatalf("expires at %s", ann.ExpiresAt)
	}
	f.refused(http.StatusConflict, "SLOT_TAKEN", holding("bob", slotA))
	f.advance(10 * time.Minute)
	bob := f.hold("bob", slotA)

	accepted[hospital.ReleaseAnswer](f, releasing("ann", ann.HoldID))
	f.refused(http.StatusNotFound, "NO_SUCH_HOLD", releasing("ann", bob))
	f.refused(http.StatusConflict, "SLOT_TAKEN", holding("ann", slotA))
	accepted[hospital.ReleaseAnswer](f, releasing("bob", bob))
	f.hold("ann", slotA)
}

func TestBookedSlotStaysTaken(t *testing.T) {
	f := open(t)
	hold := f.hold("ann", slotA)
	accepted[hospital.BookAnswer](f, booking("ann", slotA, hold))
	f.refused(http.StatusConflict, "HOLD_BOOKED", releasing("ann", hold))
	f.advance(time.Hour)
	f.refused(http.StatusConflict, "SLOT_TAKEN", holding("ann", slotA))
	f.refused(http.StatusConflict, "SLOT_TAKEN", holding("bob", slotA))
}

func TestOnePatientWinsARaceForASlot(t *testing.T) {
	f := open(t)
	var won atomic.Int32
	var racers sync.WaitGroup
	for i := range 16 {
		racers.Go(func() {
			if status, _, _ := f.try(t.Context(), holding(fmt.Sprint("patient-", i), slotA)); status == http.StatusOK {
				won.Add(1)
			}
		})
	}
	racers.Wait()
	if won.Load() != 1 {
		t.Fatalf("%d patients hold the slot", won.Load())
	}
}

func TestLateWriteHasNoEffect(t *testing.T) {
	f := open(t)
	late := holding("ann", slotA)
	late.key, late.deadline = "c1", "2030-03-01T15:54:59.999Z"
	f.refused(http.StatusGone, "DEADLINE_PASSED", late)
	f.status("/holds/c1", hospital.StateFailed)

	timely := holding("bob", slotA)
	timely.deadline = "2030-03-01T15:55:00.001Z"
	accepted[hospital.HoldAnswer](f, timely)
}

func TestStatusKeepsTheFirstSuccess(t *testing.T) {
	f := open(t)
	f.status("/bookings/c1", hospital.StateAbsent)
	book := booking("ann", slotA, f.hold("ann", slotA))
	want := accepted[hospital.BookAnswer](f, book)
	f.advance(time.Hour)
	f.refused(http.StatusConflict, "HOLD_ENDED", book)

	var got hospital.BookAnswer
	if err := json.Unmarshal(f.status("/bookings/c1", hospital.StateSucceeded), &got); err != nil || got != want {
		t.Fatalf("got %+v, %v; want %+v", got, err, want)
	}
	f.status("/holds/c1", hospital.StateAbsent)
}

func TestLedgerListsEveryWrite(t *testing.T) {
	f := open(t)
	if got := f.ledger(); got == nil || len(got) != 0 {
		t.Fatalf("a new ledger is %#v", got)
	}
	const patient = "患者 甲+1"
	hold := f.hold(patient, slotA)
	f.refused(http.StatusNotFound, "NO_SUCH_HOLD", booking("bob", slotA, hold))
	accepted[hospital.ReleaseAnswer](f, releasing(patient, hold))

	want := []hospital.LedgerEntry{
		{Operation: "hold", Patient: patient, SlotID: slotA},
		{Operation: "book", Patient: "bob", SlotID: slotA},
		{Operation: "release", Patient: patient, SlotID: slotA},
	}
	if got := f.ledger(); !slices.Equal(got, want) {
		t.Fatalf("got %+v, want %+v", got, want)
	}
}

func TestMalformedWritesAreRefusedAndListed(t *testing.T) {
	f := open(t)
	undated := holding("ann", slotA)
	undated.deadline = "soon"
	f.refused(http.StatusBadRequest, "MALFORMED_REQUEST", undated)
	f.refused(http.StatusBadRequest, "MALFORMED_REQUEST", holding("", slotA))
	f.refused(http.StatusBadRequest, "MALFORMED_REQUEST", holding("\xff", slotA))
	f.refused(http.StatusBadRequest, "MALFORMED_REQUEST", call{path: "/holds", patient: "ann", body: []int{1}})
	f.refused(http.StatusRequestEntityTooLarge, "TOO_LARGE", holding("ann", strings.Repeat("x", 17<<10)))
	if got := f.ledger(); len(got) != 5 {
		t.Fatalf("the ledger is %+v", got)
	}
}
