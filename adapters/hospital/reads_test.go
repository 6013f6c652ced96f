package hospital_test

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/adapters/hospital"
)

type search = hospital.FindSlotsRequest

func TestScheduleKeepsItsShapeAcrossMidnight(t *testing.T) {
	f := open(t)
	for _, days := range [][2]string{{tomorrow, dayAfter}, {dayAfter, "2030-03-04"}} {
		for query, want := range map[search]int{
			{Department: "respiratory", Title: "chief", Date: days[0]}:           5,
			{Department: "呼吸科", Title: "主任医师", Date: days[0]}:                    5,
			{Department: "cardiology", Title: "chief", Date: days[0]}:            0,
			{Department: "cardiology", Title: "chief", Date: days[1]}:            2,
			{Department: "dermatology", Title: "主任医师"}:                           0,
			{Department: "dermatology", Title: "associate_chief", Date: days[0]}: 3,
			{Doctor: "dr. alpha", Date: days[0]}:                                 2,
			{Department: "astrology"}:                                            0,
		} {
			if got := f.find("ann", query); got == nil || len(got) != want {
				t.Errorf("at %s, %+v found %v, want %d slots", f.now(), query, got, want)
			}
		}
		f.advance(10 * time.Minute)
	}
}

func TestSlotListedBeforeMidnightCanBeHeldUntilItBegins(t *testing.T) {
	f := open(t)
	if first := f.find("ann", search{})[0]; first.SlotID != slotA {
		t.Fatalf("the first slot is %+v", first)
	}
	f.advance(10 * time.Minute)
	f.hold("ann", slotA)
	f.advance(9 * time.Hour)
	f.refused(http.StatusNotFound, "NO_SUCH_SLOT", holding("ann", slotA))
}

func TestHeldSlotIsListedOnlyForItsHolder(t *testing.T) {
	f := open(t)
	f.hold("ann", slotA)
	for patient, want := range map[string]bool{"ann": true, "bob": false, "": false} {
		got := slices.ContainsFunc(f.find(patient, search{}), func(s hospital.Slot) bool { return s.SlotID == slotA })
		if got != want {
			t.Errorf("listed for %q: %t, want %t", patient, got, want)
		}
	}
}

func TestBadDateIsAnErrorAndNotAnEmptyList(t *testing.T) {
	open(t).refused(http.StatusBadRequest, "MALFORMED_REQUEST", call{path: "/slots/search", body: search{Date: "2030-02-30"}})
}

func TestZeroOptionsWork(t *testing.T) {
	recorder := httptest.NewRecorder()
	hospital.New(hospital.Options{}).ServeHTTP(recorder, httptest.NewRequest(http.MethodPost, "/slots/search", strings.NewReader("{}")))
	if !strings.Contains(recorder.Body.String(), `"slotId"`) {
		t.Fatalf("got %d %s", recorder.Code, recorder.Body)
	}
}
