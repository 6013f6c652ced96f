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
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/eventstore"
)

//go:embed sql/trace_streams.sql
var traceStreamsSQL string

const (
	stepsPerPage = 1000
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
	streams, err := current(ctx, v, pgx.RowTo[uuid.UUID], traceStreamsSQL, q.Trace, q.Tenant, after, stepsPerPage+1)
	if err != nil {
		return trace, err
	}
	var read, size int
	for e, err := range v.store.Read(ctx, eventstore.Query{Streams: streams, AfterPosition: after, Content: q.Content, Limit: stepsPerPage + 1}) {
		if err != nil {
			return trace, err
		}
		if read == stepsPerPage || size >= PageBytes {
			trace.NextCursor = strconv.FormatInt(after, 10)
			break
		}
		read, size, after = read+1, size+len(e.Content), e.Position
		if e.Trace == q.Trace && e.Tenant == q.Tenant {
			trace.Steps = append(trace.Steps, step(e))
		}
	}
	return trace, nil
}

// stepKinds is by event type, or else by the aggregate that the type belongs to.
var stepKinds = map[string]contracts.StepKind{
	command.TypePrepared:     contracts.KindCommand,
	command.TypeExpired:      contracts.KindCommand,
	command.TypeReleased:     contracts.KindCommand,
	command.TypeUndoPrepared: contracts.KindCommand,
	command.TypeConfirmed:    contracts.KindConfirmation,
	command.TypeRejected:     contracts.KindConfirmation,
	"command":                contracts.KindExecution,
	"request":                contracts.KindCommand,
	"tool":                   contracts.KindTool,
	"security":               contracts.KindSecurity,
	"visit":                  contracts.KindSecurity,
	"access":                 contracts.KindSecurity,
}

func step(e eventstore.Event) contracts.Step {
	s := contracts.Step{
		Position: e.Position, At: e.At.UTC(), Kind: cmp.Or(stepKinds[e.Type], stepKinds[kindOf(e.Type)]), Type: e.Type,
		Details: e.Meta, Content: e.Content, Erased: e.Erased,
	}
	if kindOf(e.Type) == command.Kind {
		s.CommandID = e.Stream.String()
	}
	return s
}
