package hospital

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// schedule lists the slots on offer at now that match the search, earliest
// first. It is derived from the date on every call, so it cannot go stale.
func schedule(now time.Time, search FindSlotsRequest) []Slot {
	slots := []Slot{}
	for _, p := range staff {
		if p.department.matches(search.Department) && p.title.matches(search.Title) && p.name.matches(search.Doctor) {
			slots = append(slots, p.slots(now, search.Date)...)
		}
	}
	slices.SortStableFunc(slots, func(a, b Slot) int {
		return cmp.Or(cmp.Compare(a.Date, b.Date), cmp.Compare(a.Time, b.Time))
	})
	return slots
}

func (p *physician) slots(now time.Time, onDate string) []Slot {
	var slots []Slot
	for _, days := range p.days {
		date := noon(now, days).Format(time.DateOnly)
		if onDate != "" && onDate != date {
			continue
		}
		for _, at := range p.times {
			id := strings.Join([]string{p.department.id, p.name.id, date, strings.ReplaceAll(at, ":", "")}, "-")
			slots = append(slots, Slot{SlotID: id, Date: date, Time: at, Doctor: p.doctor()})
		}
	}
	return slots
}

// noon is an hour that exists on every day, whatever daylight saving does.
func noon(now time.Time, daysLater int) time.Time {
	return time.Date(now.Year(), now.Month(), now.Day()+daysLater, 12, 0, 0, 0, now.Location())
}

// slotByID finds a slot that has not begun. It also looks in yesterday's
// schedule, so that what was listed just before midnight can be held just after.
func slotByID(now time.Time, id string) (Slot, error) {
	minute := now.Format("2006-01-02 15:04")
	for _, day := range []time.Time{now, noon(now, -1)} {
		for _, slot := range schedule(day, FindSlotsRequest{}) {
			if slot.SlotID == id && slot.Date+" "+slot.Time > minute {
				return slot, nil
			}
		}
	}
	return Slot{}, errNoSuchSlot
}
