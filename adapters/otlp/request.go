package otlp

import (
	"encoding/binary"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"

	"github.com/google/uuid"
	trace "go.opentelemetry.io/proto/slim/otlp/trace/v1"
)

// Request begins the span of a request, under the caller's span if it named one, and returns what ends it.
// route is the pattern of the path, since a URL can name a person.
func (x *Exporter) Request(method, route string, traceID uuid.UUID, parent []byte) (end func(status int)) {
	id, began := binary.BigEndian.AppendUint64(nil, rand.Uint64()|1), time.Now()
	x.offer(func(c *Converter) *trace.Span {
		c.within.SetIfAbsent(traceID, id)
		return nil
	})
	return func(status int) {
		ended := time.Now()
		x.offer(func(c *Converter) *trace.Span {
			c.leave(traceID, id)
			return failedIf(status >= http.StatusInternalServerError, &trace.Span{
				TraceId: traceID[:], SpanId: id, ParentSpanId: parent, Name: method + " " + route, Kind: trace.Span_SPAN_KIND_SERVER,
				StartTimeUnixNano: uint64(began.UnixNano()), EndTimeUnixNano: uint64(ended.UnixNano()),
				Attributes: present(text("http.request.method", method), text("http.route", route), number("http.response.status_code", status)),
			}, strconv.Itoa(status))
		})
	}
}
