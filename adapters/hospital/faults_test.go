package hospital_test

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/adapters/hospital"
)

func arming(operation hospital.Operation, fault hospital.Fault, times int) call {
	return call{path: "/faults", body: hospital.FaultRequest{Operation: operation, Fault: fault, Times: times}}
}

func TestCommitFaultsSpoilOnlyTheAnswer(t *testing.T) {
	for fault, seen := range map[hospital.Fault]func(int, error) bool{
		hospital.FaultCommitThenHang:   func(_ int, err error) bool { return errors.Is(err, context.DeadlineExceeded) },
		hospital.FaultCommitThenHangUp: func(_ int, err error) bool { return err != nil && !errors.Is(err, context.DeadlineExceeded) },
		hospital.FaultCommitThen500:    func(status int, _ error) bool { return status == http.StatusInternalServerError },
	} {
		t.Run(string(fault), func(t *testing.T) {
			f := open(t)
			accepted[any](f, arming(hospital.OperationBook, fault, 0))
			book := booking("ann", slotA, f.hold("ann", slotA))

			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			if status, _, err := f.try(ctx, book); !seen(status, err) {
				t.Fatalf("got %d, %v", status, err)
			}
			f.status("/bookings/c1", hospital.StateSucceeded)
			accepted[hospital.BookAnswer](f, book)

			closing := time.Now()
			if f.server.Close(); time.Since(closing) > 10*time.Second {
				t.Fatal("the handler outlived its caller")
			}
		})
	}
}

func TestRefuseFiresAsOftenAsAsked(t *testing.T) {
	f := open(t)
	accepted[any](f, arming(hospital.OperationHold, hospital.FaultRefuse, 2))
	f.refused(http.StatusUnprocessableEntity, "REFUSED", holding("ann", slotA))
	f.refused(http.StatusUnprocessableEntity, "REFUSED", holding("ann", slotA))
	f.hold("bob", slotA)
}

func TestUnknownFaultsAreRefused(t *testing.T) {
	f := open(t)
	for _, c := range []call{arming("refund", "refuse", 1), arming("book", "melt", 1), arming("book", "refuse", -1)} {
		f.refused(http.StatusBadRequest, "MALFORMED_REQUEST", c)
	}
}

func TestTakenSlotCanBeNeitherHeldNorBooked(t *testing.T) {
	f := open(t)
	taking := func(slotID string) call {
		return call{path: "/faults/take", body: hospital.TakeRequest{SlotID: slotID}}
	}
	hold := f.hold("ann", slotA)
	accepted[any](f, taking(slotA))
	accepted[any](f, taking(slotB))
	f.refused(http.StatusNotFound, "NO_SUCH_SLOT", taking("made-up"))

	f.refused(http.StatusConflict, "SLOT_TAKEN", booking("ann", slotA, hold))
	f.refused(http.StatusConflict, "SLOT_TAKEN", holding("ann", slotB))
	if first := f.find("ann", search{})[0]; first.SlotID == slotA {
		t.Fatal("a taken slot is still listed")
	}
}
