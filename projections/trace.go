package projections

import (
	"cmp"
	"context"
	_ "embed"
	"strconv"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/conversation"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/task"
	"github.com/countersign-engine/countersign/domain/turn"
	"github.com/countersign-engine/countersign/domain/usage"
	"github.com/countersign-engine/countersign/eventstore"
)

//go:embed sql/trace_streams.sql
var traceStreamsSQL string

const (
	stepsPerPage = 1000
	maxRelated   = 200
	// PageBytes is the amount of content after which a page ends early.
	PageBytes = 8 << 20
)

// TraceQuery selects a page of one tenant's part in a trace.
type TraceQuery struct {
	Tenant  string
	Trace   uuid.UUID
	Cursor  string
	Content bool
}

// Trace returns the steps after the cursor. It returns none for a trace that the tenant has no part in.
func (v *Views) Trace(ctx context.Context, q TraceQuery) (contracts.Trace, error) {
	trace := contracts.Trace{TraceID: event.TraceText(q.Trace)}
	after, err := strconv.ParseInt(cmp.Or(q.Cursor, "0"), 10, 64)
	if err != nil || after < 0 {
		return trace, ErrCursor
	}
	parts, err := current(ctx, v, pgx.RowToStructByPos[tracePart], traceStreamsSQL, q.Trace, q.Tenant, after, stepsPerPage+1)
	if err != nil || len(parts) == 0 {
		return trace, err
	}
	if err := v.readSteps(ctx, q, parts, after, &trace); err != nil {
		return trace, err
	}
	trace.RelatedTraceIDs, err = v.related(ctx, q.Trace, parts)
	return trace, err
}

// tracePart is the stretch of a stream that a trace has events in.
type tracePart struct {
	Stream uuid.UUID
	Type   string
	eventstore.Span
}

// spanning keeps to the parts' own stretches, since a long-lived stream has events in many traces.
func spanning(parts []tracePart, content bool) eventstore.Query {
	query := eventstore.Query{Content: content}
	for _, part := range parts {
		query.Streams, query.Spans = append(query.Streams, part.Stream), append(query.Spans, part.Span)
	}
	return query
}

func (v *Views) readSteps(ctx context.Context, q TraceQuery, parts []tracePart, after int64, trace *contracts.Trace) error {
	query := spanning(parts, q.Content)
	query.AfterPosition, query.Limit = after, stepsPerPage+1
	var read, size int
	for e, err := range v.store.Read(ctx, query) {
		if err != nil {
			return err
		}
		if read == stepsPerPage || size >= PageBytes {
			trace.NextCursor = strconv.FormatInt(after, 10)
			break
		}
		read, size, after = read+1, size+len(e.Content), e.Position
		if s := step(e); e.Trace == q.Trace && e.Tenant == q.Tenant && s.Kind != "" {
			trace.Steps = append(trace.Steps, s)
		}
	}
	return nil
}

// related lists the latest other traces of the conversations and task boards that a trace has touched.
func (v *Views) related(ctx context.Context, trace uuid.UUID, parts []tracePart) (ids []string, err error) {
	var query eventstore.Query
	for _, part := range parts {
		if kind := kindOf(part.Type); kind == conversation.Kind || kind == task.Kind {
			query.Streams = append(query.Streams, part.Stream)
		}
	}
	if len(query.Streams) == 0 {
		return nil, nil
	}
	seen := map[uuid.UUID]bool{trace: true}
	for e, err := range v.store.Read(ctx, query) {
		if err != nil {
			return nil, err
		}
		if !seen[e.Trace] {
			seen[e.Trace], ids = true, append(ids, event.TraceText(e.Trace))
		}
	}
	return ids[max(0, len(ids)-maxRelated):], nil
}

// StepsOf returns one stream's events as steps.
func (v *Views) StepsOf(ctx context.Context, stream uuid.UUID, content bool) (steps []contracts.Step, err error) {
	for e, err := range v.store.Read(ctx, eventstore.Query{Streams: []uuid.UUID{stream}, Content: content, Limit: stepsPerPage}) {
		if err != nil {
			return nil, err
		}
		steps = append(steps, step(e))
	}
	return steps, nil
}

// stepKinds is by event type, or else by the aggregate that the type belongs to. What has no kind is no step:
// a turn's deltas and its frames about commands only repeat other steps.
var stepKinds = map[string]contracts.StepKind{
	command.TypePrepared:     contracts.KindCommand,
	command.TypeExpired:      contracts.KindCommand,
	command.TypeReleased:     contracts.KindCommand,
	command.TypeUndoPrepared: contracts.KindCommand,
	command.TypeConfirmed:    contracts.KindConfirmation,
	command.TypeRejected:     contracts.KindConfirmation,
	conversation.TypeOpened:  contracts.KindInput,
	turn.TypeStarted:         contracts.KindInput,
	turn.TypeAnswered:        contracts.KindResult,
	turn.TypeCompleted:       contracts.KindResult,
	turn.TypeFailed:          contracts.KindResult,
	turn.TypeCancelled:       contracts.KindResult,
	turn.TypePresented:       contracts.KindPresentation,
	"presentation":           contracts.KindPresentation,
	usage.TypeCalled:         contracts.KindModel,
	"result":                 contracts.KindResult,
	"task":                   contracts.KindTask,
	"command":                contracts.KindExecution,
	"comment":                contracts.KindCommand,
	"request":                contracts.KindCommand,
	"tool":                   contracts.KindTool,
	"security":               contracts.KindSecurity,
	"visit":                  contracts.KindSecurity,
	"document":               contracts.KindSecurity,
	"erasure":                contracts.KindSecurity,
	"legal_hold":             contracts.KindSecurity,
	"retention":              contracts.KindSecurity,
	"access":                 contracts.KindSecurity,
}

func step(e eventstore.Event) contracts.Step {
	s := contracts.Step{
		Position: e.Position, At: e.At.UTC(), Kind: cmp.Or(stepKinds[e.Type], stepKinds[kindOf(e.Type)]), Type: e.Type,
		Details: e.Meta, Content: e.Content, Erased: e.Erased,
	}
	switch kindOf(e.Type) {
	case command.Kind:
		s.CommandID = e.Stream.String()
	case turn.Kind:
		s.TurnID = e.Stream.String()
	}
	return s
}
