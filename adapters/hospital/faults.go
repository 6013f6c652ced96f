package hospital

import (
	"net/http"
	"slices"
	"time"
)

// maxHang ends a hang whose caller never leaves.
const maxHang = time.Minute

var errRefused = refuse(http.StatusUnprocessableEntity, "REFUSED", "The hospital refused the request.")

// switches holds the fault armed for each operation. Its caller does the locking.
type switches map[Operation]FaultRequest

// next uses up one firing of the operation's fault. It is empty if none is armed.
func (s switches) next(op Operation) Fault {
	armed := s[op]
	if armed.Times == 0 {
		return ""
	}
	armed.Times--
	s[op] = armed
	return armed.Fault
}

func (f Fault) refusal() error {
	if f == FaultRefuse {
		return errRefused
	}
	return nil
}

// deliver sends the answer, or spoils it. Aborting the handler is how net/http
// drops a connection without a reply.
func (f Fault) deliver(w http.ResponseWriter, r *http.Request, answer func(http.ResponseWriter)) {
	switch f {
	case FaultCommitThenHang:
		select {
		case <-r.Context().Done():
		case <-time.After(maxHang):
		}
		panic(http.ErrAbortHandler)
	case FaultCommitThenHangUp:
		panic(http.ErrAbortHandler)
	case FaultCommitThen500:
		serverError.send(w)
	default:
		answer(w)
	}
}

func (r FaultRequest) validate() error {
	switch {
	case !slices.Contains([]Operation{OperationHold, OperationBook, OperationRelease, OperationPay}, r.Operation):
		return malformed("The operation must be hold, book, release or pay.")
	case !slices.Contains([]Fault{FaultCommitThenHang, FaultCommitThenHangUp, FaultCommitThen500, FaultRefuse}, r.Fault):
		return malformed("The fault must be commit_then_hang, commit_then_hang_up, commit_then_500 or refuse.")
	case r.Times < 0:
		return malformed("Times must not be negative.")
	}
	return nil
}

func (h *Hospital) armFault(_ *http.Request, request FaultRequest) (FaultRequest, error) {
	if err := request.validate(); err != nil {
		return request, err
	}
	request.Times = max(request.Times, 1)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.faults[request.Operation] = request
	return request, nil
}

func (h *Hospital) takeSlot(_ *http.Request, request TakeRequest) (Slot, error) {
	slot, err := slotByID(h.now(), request.SlotID)
	if err != nil {
		return slot, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.desk.take(slot.SlotID)
	return slot, nil
}
