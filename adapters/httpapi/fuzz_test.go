package httpapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/event"
)

const (
	someTrace = "0af7651916cd43dd8448eb211c80319c"
	// maxDetail allows for a path through every level, with each name cut and escaped.
	maxDetail = 32 << 10
)

var preferences = map[string]time.Duration{
	"": defaultWait, "wait=0": 0, "wait=5": 5 * time.Second, `respond-async, WAIT = "7"; x=1`: 7 * time.Second,
	"wait=1, wait=2": time.Second, "wait=601": 10 * time.Minute, "wait=99999999999999999999999": 10 * time.Minute,
	"wait=-1": defaultWait, "wait=1.5": defaultWait, "wait": defaultWait, "await=1": defaultWait,
}

func TestPreferredWait(t *testing.T) {
	for header, want := range preferences {
		if got := preferredWait([]string{header}); got != want {
			t.Errorf("%q waits %v, want %v", header, got, want)
		}
	}
}

func FuzzHeaders(f *testing.F) {
	for header := range preferences {
		f.Add(header)
	}
	for _, seed := range []string{
		"Bearer abc", "bearer   abc ", "Basic abc", "Bearer", "00-" + someTrace + "-b7ad6b7169203331-01", "00-" + someTrace, "---",
		"00-00000000000000000000000000000000-b7ad6b7169203331-01", "limit=1&cursor=2", "limit=1&limit=1", "%zz", "a;b", "\xff=1",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		r := &http.Request{Header: http.Header{"Authorization": {value}, "Traceparent": {value}}}
		if credential := bearer(r); credential != "" && (!strings.EqualFold(value[:7], "Bearer ") || !strings.Contains(value, credential)) {
			t.Errorf("found the credential %q", credential)
		}
		trace := traceOf(r)
		if trace == uuid.Nil || trace == traceOf(r) && !strings.Contains(strings.ToLower(value), event.TraceText(trace)) {
			t.Errorf("the trace %s is neither new nor the caller's", trace)
		}
		if wait := preferredWait([]string{value}); wait < 0 || wait > maxWaitSeconds*time.Second {
			t.Errorf("it waits %v", wait)
		}
		if err := checkQuery(value, []Parameter{cursor, limit}); err != nil {
			expectRefusal(t, err)
		} else if values, _ := url.ParseQuery(value); len(values) != min(1, len(values["cursor"]))+min(1, len(values["limit"])) {
			t.Errorf("it accepted %v", values)
		}
	})
}

func FuzzBody(f *testing.F) {
	for _, seed := range []string{
		``, ` `, `null`, `[]`, `{}`, `{} {}`, "\uFEFF{}", `{"tool":"book","arguments":{"n":12345678901234567890}}`, `{"tool":1}`,
		`{"Tool":"a"}`, `{"tool":"a","\u0074ool":"b"}`, `{"arguments":{"a":1,"a":2}}`, `{"tool":"\ud800"}`, "{\"tool\":\"\xff\"}",
		`{"arguments":` + strings.Repeat("[", 64) + strings.Repeat("]", 64) + `}`, `{"` + strings.Repeat("a", 2*maxDetail) + `":1}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		var got, want contracts.PrepareRequest
		if err := decode(httptest.NewRequest(http.MethodPost, "/", bytes.NewReader(body)), &got); err != nil {
			expectRefusal(t, err)
			return
		}
		// Whatever is accepted must mean the same to a laxer parser, such as one in front of the engine.
		if body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\uFEFF"))); len(body) > 0 {
			if err := json.Unmarshal(body, &want); err != nil {
				t.Fatal(err)
			}
		}
		if got.Tool != want.Tool || got.ConversationID != want.ConversationID || !bytes.Equal(got.Arguments, want.Arguments) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	})
}

func expectRefusal(t *testing.T, err error) {
	t.Helper()
	problem, ok := errors.AsType[*contracts.Problem](err)
	if !ok || problem.Status/100 != 4 || len(problem.Detail) > maxDetail {
		t.Errorf("got %.200v, want a short refusal", err)
	}
}
