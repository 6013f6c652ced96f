package e2e

import (
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	export "go.opentelemetry.io/proto/slim/otlp/collector/trace/v1"
	otlp "go.opentelemetry.io/proto/slim/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
)

const collectorKey = "collector-key-0123456789"

// collector is a stand-in for an OpenTelemetry collector, which decodes OTLP's own export request.
type collector struct {
	*httptest.Server
	refusing atomic.Bool

	mu    sync.Mutex
	wire  []byte
	spans []*otlp.Span
}

// newCollector makes the site's node, which has yet to start, send its spans there.
func newCollector(t *testing.T, s *site) *collector {
	c := new(collector)
	c.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if c.refusing.Load() {
			http.Error(w, collectorKey, http.StatusServiceUnavailable)
			return
		}
		var request export.ExportTraceServiceRequest
		body, _ := io.ReadAll(r.Body)
		if err := proto.Unmarshal(body, &request); err != nil || r.Method+" "+r.URL.Path != "POST /v1/traces" ||
			r.Header.Get("Content-Type") != "application/x-protobuf" || r.Header.Get("Authorization") != "Bearer "+collectorKey {
			t.Errorf("the collector got %s %s with %v: %v", r.Method, r.URL, r.Header, err)
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		c.wire = append(c.wire, body...)
		for _, resource := range request.GetResourceSpans() {
			c.spans = append(c.spans, resource.GetScopeSpans()[0].GetSpans()...)
		}
	}))
	t.Cleanup(c.Close)
	s.config.Env = append(s.config.Env, "COUNTERSIGN_OTLP_ENDPOINT="+c.URL, "COUNTERSIGN_OTLP_HEADERS=Authorization=Bearer%20"+collectorKey)
	return c
}

func (c *collector) received() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return string(c.wire)
}

// span waits for the first span of that name in the trace, and requires these attributes of it.
func (c *collector) span(t *testing.T, traceID, name string, attributes ...string) (found *otlp.Span) {
	t.Helper()
	harness.Eventually(t, "the collector has the span "+name, func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		i := slices.IndexFunc(c.spans, func(s *otlp.Span) bool { return s.GetName() == name && hex.EncodeToString(s.GetTraceId()) == traceID })
		if i >= 0 {
			found = c.spans[i]
		}
		return i >= 0
	})
	var has []string
	for _, a := range found.GetAttributes() {
		value := a.GetValue().GetStringValue()
		if value == "" {
			value = strconv.FormatInt(a.GetValue().GetIntValue(), 10)
		}
		has = append(has, a.GetKey()+"="+value)
	}
	for _, want := range attributes {
		if !slices.Contains(has, want) {
			t.Errorf("the span %s has %q, want %s", name, has, want)
		}
	}
	if len(found.GetSpanId()) != 8 || found.GetStartTimeUnixNano() == 0 || found.GetEndTimeUnixNano() < found.GetStartTimeUnixNano() {
		t.Errorf("a span is malformed: %v", found)
	}
	return found
}

func expectUnder(t *testing.T, parent *otlp.Span, children ...*otlp.Span) {
	t.Helper()
	for _, child := range children {
		if !slices.Equal(child.GetParentSpanId(), parent.GetSpanId()) {
			t.Errorf("the span %s is not under %s", child.GetName(), parent.GetName())
		}
	}
}
