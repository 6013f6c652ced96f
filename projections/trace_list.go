package projections

import (
	"context"
	_ "embed"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/event"
)

//go:embed sql/list_traces.sql
var listTracesSQL string

// TraceFilter selects a tenant's traces. Any other field matches all when it is zero.
type TraceFilter struct {
	Tenant, Device string
	Subject        uuid.UUID
	From, To       time.Time
}

type traceRow struct {
	Mark
	Trace              uuid.UUID
	Type, Tool, Device string
}

// Traces returns a page of traces, newest first.
func (v *Views) Traces(ctx context.Context, filter TraceFilter, page contracts.Page) (list contracts.TraceList, err error) {
	args := pgx.NamedArgs{
		"tenant": filter.Tenant, "device": filter.Device, "from": filter.From,
		"bySubject": filter.Subject != uuid.Nil, "subject": filter.Subject,
	}
	size, err := pageArguments(args, page, filter.To)
	if err != nil {
		return list, err
	}
	rows, err := current(ctx, v, pgx.RowToStructByPos[traceRow], listTracesSQL, args)
	if len(rows) > size {
		rows, list.NextCursor = rows[:size], rows[size-1].Cursor()
	}
	for _, row := range rows {
		list.Items = append(list.Items, contracts.TraceSummary{
			TraceID: event.TraceText(row.Trace), At: row.At.UTC(), Type: row.Type, Tool: row.Tool, DeviceID: row.Device,
		})
	}
	return list, err
}
