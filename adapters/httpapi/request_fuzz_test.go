package httpapi

import (
	"bytes"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/event"
)

func FuzzPrefer(f *testing.F) {
	for _, seed := range []string{"", "respond-async", "handling=lenient; a=b", "await=1", "wait", "wait=soon", "wait=1"} {
		f.Add(seed, uint64(len(seed)))
		f.Add(seed, uint64(1<<63))
	}
	f.Fuzz(func(t *testing.T, other string, seconds uint64) {
		want := time.Duration(min(seconds, maxWaitSeconds)) * time.Second
		for _, form := range []string{"wait=%d", ` WAIT = "%d" ; a=b`} {
			wait := fmt.Sprintf(form, seconds)
			if got := preferredWait([]string{wait + "," + other}); got != want {
				t.Errorf("%q before %q waits %v", wait, other, got)
			}
			if got := preferredWait([]string{other, wait}); got != want && got != preferredWait([]string{other}) {
				t.Errorf("%q after %q waits %v", wait, other, got)
			}
		}
		if got := preferredWait([]string{other}); got != defaultWait && !strings.Contains(strings.ToLower(other), "wait") {
			t.Errorf("%q waits %v", other, got)
		}
	})
}

func FuzzTraceparent(f *testing.F) {
	const span = "-b7ad6b7169203331-01"
	for _, seed := range []string{
		"", "00-" + someTrace + span, "01-" + someTrace + span + "-more", "00-" + strings.ToUpper(someTrace) + span, "00-" + someTrace + "--01", "00-" + someTrace + "-0000000000000000-01",
		"00-" + someTrace + "-b7ad6b716920333g-01", "00-" + someTrace + "00" + span, "00-" + strings.Repeat("0", 32) + span,
	} {
		f.Add(seed)
	}
	wellFormed := regexp.MustCompile(`^00-([0-9a-f]{32})-([0-9a-f]{16})-[0-9a-f]{2}$`)
	f.Fuzz(func(t *testing.T, header string) {
		r := &http.Request{Header: http.Header{"Traceparent": {header}}}
		trace, _ := traceparent(r)
		parent := parentSpan(r)
		ids := fmt.Sprintf("-%s-%x-", event.TraceText(trace), parent)
		if parent != nil && (trace == uuid.Nil || len(parent) != spanIDBytes || !strings.Contains(strings.ToLower(header), ids)) {
			t.Errorf("%q reads as %s", header, ids)
		}
		if bytes.Equal(parent, make([]byte, spanIDBytes)) {
			t.Errorf("%q names a parent of zeros, which is no span", header)
		}
		if part := wellFormed.FindStringSubmatch(header); part != nil && strings.Trim(part[1], "0") != "" && strings.Trim(part[2], "0") != "" && !strings.Contains(header, ids) {
			t.Errorf("%q reads as %s", header, ids)
		}
	})
}
