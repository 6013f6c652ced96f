package otlp

import (
	"slices"
	"time"

	common "go.opentelemetry.io/proto/slim/otlp/common/v1"
	resource "go.opentelemetry.io/proto/slim/otlp/resource/v1"
	trace "go.opentelemetry.io/proto/slim/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/eventstore"
)

const service = "countersign"

// Encode returns the body of an export request, which on the wire is the same as TracesData.
func Encode(spans []*trace.Span) ([]byte, error) {
	return proto.Marshal(&trace.TracesData{ResourceSpans: []*trace.ResourceSpans{{
		Resource:   &resource.Resource{Attributes: present(text("service.name", service))},
		ScopeSpans: []*trace.ScopeSpans{{Scope: &common.InstrumentationScope{Name: service}, Spans: spans}},
	}}})
}

// newSpan returns the main span of the event's stream, which ends with the event.
func newSpan(name string, kind trace.Span_SpanKind, e *eventstore.Envelope, began time.Time, parent []byte, attributes ...*common.KeyValue) *trace.Span {
	return &trace.Span{
		TraceId: slices.Clone(e.Trace[:]), SpanId: event.SpanID(e.Stream, 0), ParentSpanId: parent, Name: name, Kind: kind,
		StartTimeUnixNano: uint64(began.UnixNano()), EndTimeUnixNano: uint64(e.At.UnixNano()),
		Attributes: present(append(attributes, text("countersign.tenant", e.Tenant))...),
	}
}

func failedIf(failed bool, s *trace.Span, code string) *trace.Span {
	if failed {
		s.Status = &trace.Status{Code: trace.Status_STATUS_CODE_ERROR}
		s.Attributes = append(s.Attributes, present(text("error.type", code))...)
	}
	return s
}

// present drops the attributes that have no value, for which text and number give nil.
func present(attributes ...*common.KeyValue) []*common.KeyValue {
	return slices.DeleteFunc(attributes, func(a *common.KeyValue) bool { return a == nil })
}

func text(key, value string) *common.KeyValue {
	if value == "" {
		return nil
	}
	return &common.KeyValue{Key: key, Value: &common.AnyValue{Value: &common.AnyValue_StringValue{StringValue: value}}}
}

func number(key string, value int) *common.KeyValue {
	if value == 0 {
		return nil
	}
	return &common.KeyValue{Key: key, Value: &common.AnyValue{Value: &common.AnyValue_IntValue{IntValue: int64(value)}}}
}
