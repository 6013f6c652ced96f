package hospital

import (
	"fmt"
	"net/http"
	"slices"
	"time"
)

var (
	errNoSuchSlot = refuse(http.StatusNotFound, "NO_SUCH_SLOT", "There is no such slot.")
	errNoSuchHold = refuse(http.StatusNotFound, "NO_SUCH_HOLD", "The patient has no such hold.")
	errSlotTaken  = refuse(http.StatusConflict, "SLOT_TAKEN", "That slot is no longer available.")
	errHoldEnded  = refuse(http.StatusConflict, "HOLD_ENDED", "The hold has expired or was released.")
	errOtherSlot  = refuse(http.StatusConflict, "HOLD_FOR_OTHER_SLOT", "The hold is for another slot.")
	errHoldBooked = refuse(http.StatusConflict, "HOLD_BOOKED", "The hold has become a booking.")
)

// visit is who stands at the desk, and when.
type visit struct {
	patient string
	now     time.Time
}

type hold struct {
	patient   string
	slot      Slot
	expiresAt time.Time
	released  bool
}

func (h *hold) live(now time.Time) bool {
	return !h.released && now.Before(h.expiresAt)
}

// desk keeps the rules for holds and bookings. Its caller does the locking.
type desk struct {
	holdFor  time.Duration
	holds    map[string]*hold   // by hold id
	holdsOn  map[string][]*hold // by slot id
	takenBy  map[string]*hold   // by slot id; nil for a slot taken from outside
	bookings int
}

func newDesk(holdFor time.Duration) *desk {
	return &desk{
		holdFor: holdFor,
		holds:   map[string]*hold{},
		holdsOn: map[string][]*hold{},
		takenBy: map[string]*hold{},
	}
}

// available ignores the patient's own holds, so holding a slot does not
// renumber the list that it was chosen from.
func (d *desk) available(v visit, slotID string) bool {
	_, taken := d.takenBy[slotID]
	return !taken && !slices.ContainsFunc(d.holdsOn[slotID], func(h *hold) bool {
		return h.patient != v.patient && h.live(v.now)
	})
}

func (d *desk) hold(v visit, request HoldRequest) (HoldAnswer, error) {
	slot, err := slotByID(v.now, request.SlotID)
	if err != nil {
		return HoldAnswer{}, err
	}
	if !d.available(v, slot.SlotID) {
		return HoldAnswer{}, errSlotTaken
	}
	id := fmt.Sprintf("hold-%d", len(d.holds)+1)
	h := &hold{patient: v.patient, slot: slot, expiresAt: v.now.Add(d.holdFor).Truncate(time.Millisecond)}
	d.holds[id] = h
	d.holdsOn[slot.SlotID] = append(d.holdsOn[slot.SlotID], h)
	return HoldAnswer{HoldID: id, SlotID: slot.SlotID, ExpiresAt: h.expiresAt}, nil
}

// release accepts a hold that has already ended: the slot is free, as asked.
func (d *desk) release(v visit, request ReleaseRequest) (ReleaseAnswer, error) {
	h, err := d.ownHold(v, request.HoldID)
	if err != nil {
		return ReleaseAnswer{}, err
	}
	if d.takenBy[h.slot.SlotID] == h {
		return ReleaseAnswer{}, errHoldBooked
	}
	h.released = true
	return ReleaseAnswer{HoldID: request.HoldID, SlotID: h.slot.SlotID}, nil
}

// book does not use up the hold, so a repeated request books a second time.
// That is the damage the engine must prevent.
func (d *desk) book(v visit, request BookRequest) (BookAnswer, error) {
	h, err := d.ownHold(v, request.HoldID)
	if err != nil {
		return BookAnswer{}, err
	}
	switch by, taken := d.takenBy[request.SlotID]; {
	case h.slot.SlotID != request.SlotID:
		return BookAnswer{}, errOtherSlot
	case !h.live(v.now):
		return BookAnswer{}, errHoldEnded
	case taken && by != h:
		return BookAnswer{}, errSlotTaken
	}
	d.takenBy[request.SlotID] = h
	d.bookings++
	return BookAnswer{BookingID: fmt.Sprintf("booking-%d", d.bookings), Slot: h.slot}, nil
}

// take gives a slot to someone outside, unless it is booked already.
func (d *desk) take(slotID string) {
	if _, taken := d.takenBy[slotID]; !taken {
		d.takenBy[slotID] = nil
	}
}

func (d *desk) ownHold(v visit, id string) (*hold, error) {
	h, ok := d.holds[id]
	if !ok || h.patient != v.patient {
		return nil, errNoSuchHold
	}
	return h, nil
}
