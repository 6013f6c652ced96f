package binding_test

import (
	"bytes"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/adapters/egress/egresstest"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

// conformance is what every binding that can write must do.
var conformance = map[string]func(*testing.T, subject){
	"a success has its result, and status agrees":        succeeds,
	"a write says whose it is, and by when it must land": identifiesItself,
	"a refusal fails":                                          isRefused,
	"an unreachable system is not sent to":                     isUnreachable,
	"an address that egress refuses is not sent to":            isGuarded,
	"a late write is not sent":                                 isLate,
	"a hang is in doubt once the timeout has passed":           hangs,
	"a hang-up on a reused connection is in doubt":             hangsUp,
	"a 500 is in doubt":                                        answers(http.StatusInternalServerError),
	"a 503 is in doubt":                                        answers(http.StatusServiceUnavailable),
	"a 408 is in doubt":                                        answers(http.StatusRequestTimeout),
	"a 302 is in doubt, and is not followed":                   answers(http.StatusFound),
	"a 307 is in doubt, and is not followed":                   answers(http.StatusTemporaryRedirect),
	"an oversized answer gives no result, and is no failure":   incomplete(oversize, toolcall.TooLarge),
	"an answer that is cut gives no result, and is no failure": incomplete(cut, toolcall.Disconnected),
	"a status call that is not answered settles nothing":       isSilent,
}

func TestConformance(t *testing.T) {
	t.Parallel()
	for binding, s := range subjects {
		for name, run := range conformance {
			t.Run(string(binding)+"/"+name, func(t *testing.T) {
				t.Parallel()
				run(t, s)
			})
		}
	}
}

func succeeds(t *testing.T, s subject) {
	r := newRig(t, s, nil)
	if _, outcome := r.expectWrite(toolcall.Succeeded); !strings.Contains(string(outcome.Result), s.result) {
		t.Errorf("the result is %s", outcome.Result)
	}
	r.expectStatus(toolcall.Succeeded)
	r.request.Command[0]++
	r.expectStatus(toolcall.Absent)
	r.expectLedger(1)
}

func identifiesItself(t *testing.T, s subject) {
	r, began := newRig(t, s, nil), time.Now().Truncate(time.Millisecond)
	r.expectWrite(toolcall.Succeeded)
	r.expectLedger(1)
	for name, want := range map[string]string{
		"Idempotency-Key": r.request.Command.String(), "Traceparent": event.TraceText(r.request.Trace),
		"Countersign-Tenant": "mercy", "Countersign-User": "parent", "Countersign-Subject": "child",
	} {
		if got := r.sent.Get(name); !strings.Contains(got, want) {
			t.Errorf("%s is %q, want %s", name, got, want)
		}
	}
	deadline, err := time.Parse(time.RFC3339, r.sent.Get("Countersign-Deadline"))
	if left := deadline.Add(-r.request.Tool.Call.Timeout); err != nil || left.Before(began) || left.After(time.Now()) {
		t.Errorf("the deadline is %v, %v", deadline, err)
	}
}

func isRefused(t *testing.T, s subject) {
	r := newRig(t, s, nil)
	s.refuse(&r.request)
	if report, _ := r.expectWrite(toolcall.Failed); report.Delivery != toolcall.Answered {
		t.Errorf("the refusal is %s", report.Delivery)
	}
	r.expectLedger(1)
}

func isUnreachable(t *testing.T, s subject) {
	r := newRig(t, s, nil)
	r.aimAt("http://" + egresstest.DeadAddress(t))
	r.expectUnsent(toolcall.Unreachable)
}

// isGuarded withdraws the address while a connection to it is open.
func isGuarded(t *testing.T, s subject) {
	r := newRig(t, s, nil)
	r.request.Catalog = new(catalog.Catalog)
	r.expectStatus(toolcall.Unclear)
	r.expectUnsent(toolcall.EgressRefused)
}

func isLate(t *testing.T, s subject) {
	r := newRig(t, s, nil)
	r.request.SendBy = time.Now().Add(-time.Millisecond)
	r.expectUnsent(toolcall.TooLate)
}

// expectDoubt requires a write that is in doubt, landed once, and is settled by its status call.
func (r *rig) expectDoubt() toolcall.Report {
	r.t.Helper()
	report, _ := r.expectWrite(toolcall.Unclear)
	r.expectStatus(toolcall.Succeeded)
	r.expectLedger(1)
	return report
}

func hangs(t *testing.T, s subject) {
	r := newRig(t, s, func(_ http.ResponseWriter, request *http.Request, _ *httptest.ResponseRecorder) {
		select {
		case <-request.Context().Done():
		case <-time.After(30 * time.Second):
			t.Error("the call outlasted its timeout")
		}
	})
	r.request.Tool.Call.Timeout = 3 * time.Second
	if report := r.expectDoubt(); report.Cause != toolcall.TimedOut {
		t.Errorf("the cause is %s", report.Cause)
	}
}

func hangsUp(t *testing.T, s subject) {
	// An idle connection is soon closed, so on a busy machine it can take a few rounds to reuse one.
	for range 20 {
		r := newRig(t, s, func(http.ResponseWriter, *http.Request, *httptest.ResponseRecorder) { panic(http.ErrAbortHandler) })
		if report := r.expectDoubt(); report.Cause != toolcall.Disconnected {
			t.Errorf("the cause is %s", report.Cause)
		}
		if r.reused {
			return
		}
	}
	t.Fatal("no connection was ever reused")
}

func answers(status int) func(*testing.T, subject) {
	return func(t *testing.T, s subject) {
		report := newRig(t, s, func(w http.ResponseWriter, request *http.Request, _ *httptest.ResponseRecorder) {
			w.Header().Set("Location", request.URL.Path)
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(status)
		}).expectDoubt()
		if report.Status != status {
			t.Errorf("the status is %d", report.Status)
		}
	}
}

// incomplete allows a success, since a plain HTTP system has said so in its status.
func incomplete(spoil spoiler, cause toolcall.Cause) func(*testing.T, subject) {
	return func(t *testing.T, s subject) {
		r := newRig(t, s, spoil)
		report := r.Send(t.Context(), r.request)
		if outcome := toolcall.JudgeWrite(r.request, report); outcome.Verdict == toolcall.Failed || outcome.Result != nil || report.Cause != cause {
			t.Errorf("got %s (%s) with a result of %d bytes", outcome.Verdict, report.Cause, len(outcome.Result))
		}
		r.expectStatus(toolcall.Succeeded)
		r.expectLedger(1)
	}
}

func begin(w http.ResponseWriter, answer *httptest.ResponseRecorder) {
	maps.Copy(w.Header(), answer.Header())
	w.Header().Del("Content-Length")
	w.WriteHeader(answer.Code)
}

// oversize puts blank lines before the answer, which is well formed all the same.
func oversize(w http.ResponseWriter, _ *http.Request, answer *httptest.ResponseRecorder) {
	begin(w, answer)
	_, _ = w.Write(bytes.Repeat([]byte(strings.Repeat(" ", 1022)+"\n\n"), toolcall.MaxAnswer/1024+1))
	_, _ = answer.Body.WriteTo(w)
}

func cut(w http.ResponseWriter, _ *http.Request, answer *httptest.ResponseRecorder) {
	begin(w, answer)
	_, _ = w.Write(answer.Body.Next(answer.Body.Len() / 2))
	_ = http.NewResponseController(w).Flush()
	panic(http.ErrAbortHandler)
}

func isSilent(t *testing.T, s subject) {
	r := newRig(t, s, nil)
	r.expectWrite(toolcall.Succeeded)
	gone := httptest.NewServer(http.NotFoundHandler())
	defer gone.Close()
	r.aimAt(gone.URL)
	r.expectStatus(toolcall.Unclear)
}
