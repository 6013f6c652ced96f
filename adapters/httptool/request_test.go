package httptool_test

import (
	"context"
	"net/http"
	"net/url"
	"regexp"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

// nowhere is the URL of a request until received gives it one.
const nowhere = "http://127.0.0.1"

// received makes one call, and returns what arrived.
func received(t *testing.T, port func(context.Context, toolcall.Request) toolcall.Report, request toolcall.Request) *http.Request {
	t.Helper()
	arrived := make(chan *http.Request, 1)
	s := newSystem(t, func(_ http.ResponseWriter, r *http.Request) { arrived <- r.Clone(context.Background()) })
	request.Tool = newRequest(request.Tool.Risk, s.URL).Tool
	report := port(t.Context(), request)
	if expectReport(t, report, toolcall.Answered, ""); !regexp.MustCompile(`^(GET|POST) \$\{SYSTEM}(/status/[0-9a-f-]+)?$`).MatchString(report.Target) {
		t.Errorf("the target %q is not as the catalog wrote it", report.Target)
	}
	return <-arrived
}

func TestAWriteCarriesItsKeyDeadlineAndTrace(t *testing.T) {
	t.Parallel()
	request, began := newRequest(catalog.L2, nowhere), time.Now().Truncate(time.Millisecond)
	got := received(t, newBinding().Send, request)
	if got.Method != http.MethodPost || got.ContentLength != int64(len(request.Arguments)) ||
		got.Header.Get("Content-Type") != "application/json" || got.Header.Get("Idempotency-Key") != request.Command.String() {
		t.Errorf("got %s of %d bytes with %v", got.Method, got.ContentLength, got.Header)
	}
	deadline, err := time.Parse(time.RFC3339, got.Header.Get("Countersign-Deadline"))
	if err != nil || deadline.Before(began.Add(patience)) || deadline.After(time.Now().Add(patience)) {
		t.Errorf("the deadline is %v (%v)", deadline, err)
	}
	if parent := got.Header.Get("Traceparent"); !regexp.MustCompile("^00-" + event.TraceText(request.Trace) + "-[0-9a-f]{16}-01$").MatchString(parent) {
		t.Errorf("the traceparent is %q", parent)
	}
}

func TestReadsAndQuestionsDoNotLookLikeWrites(t *testing.T) {
	t.Parallel()
	write := newRequest(catalog.L2, nowhere)
	read, question := received(t, newBinding().Read, newRequest(catalog.L0, nowhere)), received(t, newBinding().Ask, write)
	for _, got := range []*http.Request{read, question} {
		if got.Header.Get("Idempotency-Key")+got.Header.Get("Countersign-Deadline") != "" {
			t.Errorf("%s has the headers %v", got.URL, got.Header)
		}
	}
	if question.Method != http.MethodGet || question.ContentLength != 0 || question.URL.Path != "/status/"+write.Command.String() {
		t.Errorf("the question is %s %s with %d bytes", question.Method, question.URL, question.ContentLength)
	}
}

func TestIdentityHeadersArePercentEncoded(t *testing.T) {
	t.Parallel()
	printable := regexp.MustCompile(`^[!-~]+$`)
	for _, name := range []string{"patient-1", "患者 1", "100%41", "a, b; c", "a\r\nCountersign-Tenant: grace\r\n\r\n", "\x00\xff"} {
		request := newRequest(catalog.L2, nowhere)
		p := request.Principal
		p.User, p.Subject, p.Device, p.Organisation, p.Workspace = name, name, name, name, name
		header := received(t, newBinding().Send, request).Header
		for _, field := range []string{"User", "Subject", "Device", "Organisation", "Workspace"} {
			value := header.Get("Countersign-" + field)
			if decoded, err := url.PathUnescape(value); err != nil || decoded != name || !printable.MatchString(value) {
				t.Errorf("%s: %q arrived as %q", field, name, value)
			}
		}
		if tenants := header.Values("Countersign-Tenant"); len(tenants) != 1 || tenants[0] != "mercy" {
			t.Errorf("with the user %q, the tenant arrived as %q", name, tenants)
		}
	}
}

func TestTheReadPortRefusesAToolThatWrites(t *testing.T) {
	t.Parallel()
	s := newSystem(t, accept)
	defer func() {
		if s.expectRequests(t, 0); recover() == nil {
			t.Error("the call was let through")
		}
	}()
	newBinding().Read(t.Context(), newRequest(catalog.L1, s.URL))
}
