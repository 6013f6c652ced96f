package hospital

import (
	"net/http"
	"slices"
	"time"
)

func (h *Hospital) findSlots(r *http.Request, search FindSlotsRequest) (FindSlotsAnswer, error) {
	if _, err := time.Parse(time.DateOnly, search.Date); search.Date != "" && err != nil {
		return FindSlotsAnswer{}, malformed("The date is not a day written as YYYY-MM-DD.")
	}
	patient, _ := patientOf(r) // Anyone may search.
	return FindSlotsAnswer{Slots: h.availableSlots(visit{patient, h.now()}, search)}, nil
}

func (h *Hospital) availableSlots(v visit, search FindSlotsRequest) []Slot {
	slots := schedule(v.now, search)
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.DeleteFunc(slots, func(s Slot) bool { return !h.desk.available(v, s.SlotID) })
}
