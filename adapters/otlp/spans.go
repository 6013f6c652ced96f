package otlp

import (
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	common "go.opentelemetry.io/proto/slim/otlp/common/v1"
	trace "go.opentelemetry.io/proto/slim/otlp/trace/v1"

	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/model"
	"github.com/countersign-engine/countersign/domain/toolcall"
	"github.com/countersign-engine/countersign/domain/turn"
	"github.com/countersign-engine/countersign/domain/usage"
	"github.com/countersign-engine/countersign/eventstore"
	"github.com/countersign-engine/countersign/eventstore/cache"
)

// maxOpen bounds the spans that have begun and not ended, since another node may be the one to end them.
const maxOpen = 1 << 15

// Converter turns events into spans. It is given envelopes, so no content can reach a span. Span ids come from
// the events, so converting a trace again gives the same ones. It is for one goroutine.
type Converter struct {
	// begun is by stream. within is by trace: the turn or request that new spans belong under.
	begun  cache.Cache[uuid.UUID, beginning]
	within cache.Cache[uuid.UUID, []byte]
}

type beginning struct {
	at          time.Time
	parent      []byte
	agent, tool string
}

// details is all that spans take from an event's metadata.
type details struct {
	Turn       uuid.UUID         `json:"turnId"`
	Agent      string            `json:"agent"`
	Tool       string            `json:"tool"`
	Provider   string            `json:"provider"`
	Model      string            `json:"model"`
	Region     string            `json:"region"`
	State      string            `json:"state"`
	Code       string            `json:"code"`
	Verdict    toolcall.Verdict  `json:"verdict"`
	Reported   bool              `json:"reported"`
	Attempt    int               `json:"attempt"`
	Usage      model.Usage       `json:"usage"`
	DurationMs int64             `json:"durationMs"`
	Call       toolcall.Exchange `json:"call"`
}

// NewConverter returns a converter that has seen nothing.
func NewConverter() *Converter {
	return &Converter{
		begun:  cache.New(cache.Options[uuid.UUID, beginning]{Size: maxOpen}),
		within: cache.New(cache.Options[uuid.UUID, []byte]{Size: maxOpen}),
	}
}

var conversions = map[string]func(*Converter, *eventstore.Envelope, details) *trace.Span{
	turn.TypeStarted: (*Converter).beginTurn, turn.TypeCompleted: (*Converter).endTurn,
	turn.TypeFailed: (*Converter).endTurn, turn.TypeCancelled: (*Converter).endTurn,
	usage.TypeCalled: (*Converter).attempt, "tool.called": (*Converter).read,
	command.TypePrepared: (*Converter).beginCommand, command.TypeClaimed: (*Converter).beginCommand,
	command.TypeSucceeded: (*Converter).endCommand, command.TypeFailed: (*Converter).endCommand, command.TypeDoubted: (*Converter).endCommand,
}

// Span takes events in the order of the log, and returns the span that this one ends, or nil. A span whose
// beginning it has not seen has no length.
func (c *Converter) Span(e *eventstore.Envelope) *trace.Span {
	var d details
	if convert := conversions[e.Type]; convert != nil && e.Trace != uuid.Nil && json.Unmarshal(e.Meta, &d) == nil {
		return convert(c, e, d)
	}
	return nil
}

func (c *Converter) parent(e *eventstore.Envelope) []byte {
	parent, _ := c.within.GetIfPresent(e.Trace)
	return parent
}

func (c *Converter) beginTurn(e *eventstore.Envelope, d details) *trace.Span {
	c.begun.Set(e.Stream, beginning{at: e.At, parent: c.parent(e), agent: d.Agent})
	c.within.Set(e.Trace, event.SpanID(e.Stream, 0))
	return nil
}

func (c *Converter) endTurn(e *eventstore.Envelope, d details) *trace.Span {
	began := c.end(e)
	c.leave(e.Trace, event.SpanID(e.Stream, 0))
	s := newSpan("turn", trace.Span_SPAN_KIND_INTERNAL, e, began.at, began.parent,
		text("countersign.turn.id", e.Stream.String()), text("gen_ai.agent.name", began.agent),
		text("countersign.state", d.State), text("countersign.code", d.Code))
	return failedIf(e.Type == turn.TypeFailed, s, d.Code)
}

// attempt leaves out what a backend reports, whose names are the backend's own text.
func (c *Converter) attempt(e *eventstore.Envelope, d details) *trace.Span {
	if d.Reported {
		return nil
	}
	parent := c.parent(e)
	if d.Turn != uuid.Nil {
		parent = event.SpanID(d.Turn, 0)
	}
	return failedIf(d.Code != "", newSpan("chat "+d.Model, trace.Span_SPAN_KIND_CLIENT, e, before(e, d.DurationMs), parent,
		text("gen_ai.operation.name", "chat"), text("gen_ai.provider.name", d.Provider), text("gen_ai.request.model", d.Model),
		text("countersign.region", d.Region), number("countersign.attempt", d.Attempt),
		number("gen_ai.usage.input_tokens", d.Usage.InputTokens), number("gen_ai.usage.output_tokens", d.Usage.OutputTokens)), d.Code)
}

func (c *Converter) read(e *eventstore.Envelope, d details) *trace.Span {
	s := newSpan("execute_tool "+d.Tool, trace.Span_SPAN_KIND_CLIENT, e, before(e, d.Call.DurationMs), c.parent(e),
		append(exchange(d.Call), text("gen_ai.operation.name", "execute_tool"), text("gen_ai.tool.name", d.Tool))...)
	return failedIf(d.Verdict != toolcall.Succeeded, s, string(d.Verdict))
}

// beginCommand learns the tool from the preparation, and the time from the claim.
func (c *Converter) beginCommand(e *eventstore.Envelope, d details) *trace.Span {
	began, _ := c.begun.GetIfPresent(e.Stream)
	if e.Type == command.TypePrepared {
		began.tool = d.Tool
	} else {
		began.at = e.At
	}
	began.parent = c.parent(e)
	c.begun.Set(e.Stream, began)
	return nil
}

func (c *Converter) endCommand(e *eventstore.Envelope, d details) *trace.Span {
	began := c.end(e)
	s := newSpan("command", trace.Span_SPAN_KIND_CLIENT, e, began.at, began.parent, append(exchange(d.Call),
		text("countersign.command.id", e.Stream.String()), text("gen_ai.tool.name", began.tool),
		text("countersign.state", d.State), text("countersign.code", d.Code))...)
	if began.at.Equal(e.At) {
		// This node saw no claim, or has ended the write's own span already.
		s.SpanId = event.SpanID(e.Stream, e.Version)
	}
	return failedIf(e.Type != command.TypeSucceeded, s, d.Code)
}

func (c *Converter) end(e *eventstore.Envelope) beginning {
	began, _ := c.begun.Invalidate(e.Stream)
	if began.at.IsZero() {
		began.at = e.At
	}
	return began
}

// leave puts no more spans under this one.
func (c *Converter) leave(traceID uuid.UUID, span []byte) {
	if latest, _ := c.within.GetIfPresent(traceID); string(latest) == string(span) {
		c.within.Invalidate(traceID)
	}
}

func before(e *eventstore.Envelope, ms int64) time.Time {
	return e.At.Add(-time.Duration(ms) * time.Millisecond)
}

func exchange(call toolcall.Exchange) []*common.KeyValue {
	return []*common.KeyValue{
		text("countersign.delivery", string(call.Delivery)), text("countersign.cause", string(call.Cause)),
		number("http.response.status_code", call.Status),
	}
}
