package hospital_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync/atomic"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/adapters/hospital"
)

// start is five minutes before midnight on 1 March in the hospital's time zone.
var start = time.Date(2030, 3, 1, 15, 55, 0, 0, time.UTC)

const (
	tomorrow = "2030-03-02"
	dayAfter = "2030-03-03"
	slotA    = "respiratory-alpha-2030-03-02-0830"
	slotB    = "respiratory-bravo-2030-03-02-0930"
)

type fixture struct {
	*testing.T
	server  *httptest.Server
	elapsed atomic.Int64
}

func open(t *testing.T) *fixture {
	t.Parallel()
	f := &fixture{T: t}
	f.server = httptest.NewServer(hospital.New(hospital.Options{Now: f.now}))
	t.Cleanup(f.server.Close)
	return f
}

func (f *fixture) now() time.Time          { return start.Add(time.Duration(f.elapsed.Load())) }
func (f *fixture) advance(d time.Duration) { f.elapsed.Add(int64(d)) }

// call is a request: a POST if it has a body, and otherwise a GET.
type call struct {
	path, patient, key, deadline string
	body                         any
}

func (f *fixture) try(ctx context.Context, c call) (int, []byte, error) {
	method, body := http.MethodGet, io.Reader(nil)
	if c.body != nil {
		encoded, err := json.Marshal(c.body)
		if err != nil {
			return 0, nil, err
		}
		// Hiding the reader's type stops net/http from resending a keyed request.
		method, body = http.MethodPost, io.NopCloser(bytes.NewReader(encoded))
	}
	request, err := http.NewRequestWithContext(ctx, method, f.server.URL+c.path, body)
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Countersign-Subject", url.PathEscape(c.patient))
	request.Header.Set("Idempotency-Key", c.key)
	request.Header.Set("Countersign-Deadline", c.deadline)
	response, err := f.server.Client().Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	return response.StatusCode, answer, err
}

func expect[T any](f *fixture, want int, c call) T {
	f.Helper()
	status, body, err := f.try(f.Context(), c)
	if err != nil || status != want {
		f.Fatalf("%s: got %d %s, %v; want %d", c.path, status, body, err, want)
	}
	var answer T
	if err := json.Unmarshal(body, &answer); err != nil {
		f.Fatalf("%s: %v in %s", c.path, err, body)
	}
	return answer
}

func accepted[T any](f *fixture, c call) T {
	f.Helper()
	return expect[T](f, http.StatusOK, c)
}

func (f *fixture) refused(status int, code string, c call) {
	f.Helper()
	if got := expect[hospital.Refusal](f, status, c); got.Code != code {
		f.Fatalf("%s: refused with %s, want %s", c.path, got.Code, code)
	}
}

func holding(patient, slotID string) call {
	return call{path: "/holds", patient: patient, body: hospital.HoldRequest{SlotID: slotID}}
}

func booking(patient, slotID, holdID string) call {
	return call{path: "/bookings", patient: patient, key: "c1", body: hospital.BookRequest{SlotID: slotID, HoldID: holdID}}
}

func releasing(patient, holdID string) call {
	return call{path: "/releases", patient: patient, body: hospital.ReleaseRequest{HoldID: holdID}}
}

func (f *fixture) hold(patient, slotID string) string {
	f.Helper()
	return accepted[hospital.HoldAnswer](f, holding(patient, slotID)).HoldID
}

func (f *fixture) find(patient string, search hospital.FindSlotsRequest) []hospital.Slot {
	f.Helper()
	return accepted[hospital.FindSlotsAnswer](f, call{path: "/slots/search", patient: patient, body: search}).Slots
}

func (f *fixture) ledger() []hospital.LedgerEntry {
	f.Helper()
	return accepted[[]hospital.LedgerEntry](f, call{path: "/ledger"})
}

func (f *fixture) status(path string, want hospital.State) json.RawMessage {
	f.Helper()
	got := accepted[hospital.StatusAnswer](f, call{path: path})
	if got.State != want {
		f.Fatalf("%s is %s, want %s", path, got.State, want)
	}
	return got.Result
}
