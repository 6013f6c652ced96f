package projections

import (
	"context"
	_ "embed"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/conversation"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/turn"
	"github.com/countersign-engine/countersign/eventstore"
)

var (
	//go:embed sql/list_traces.sql
	listTracesSQL string
	//go:embed sql/summarise_traces.sql
	summariseTracesSQL string
)

// TraceFilter selects a tenant's traces. Any other field matches all when it is zero.
type TraceFilter struct {
	Tenant, Device     string
	Agent, Tool, State string
	Subject            uuid.UUID
	From, To           time.Time
}

func (f TraceFilter) arguments() pgx.NamedArgs {
	args := pgx.NamedArgs{
		"tenant": f.Tenant, "device": f.Device, "bySubject": f.Subject != uuid.Nil, "subject": f.Subject,
		"tool": f.Tool, "state": f.State, "agent": f.Agent, "rowAgent": "",
	}
	if f.Tool == "" && f.State == "" {
		args["rowAgent"] = f.Agent
	}
	return args
}

// walk picks the filter that is likely to match the fewest rows. Only commands succeed.
func (f TraceFilter) walk() walk {
	succeeded := f.State == string(command.Succeeded)
	switch {
	case f.Subject != uuid.Nil:
		return ofSubject
	case f.State != "" && !succeeded && f.State != string(turn.Completed):
		return ofState
	case f.Device != "":
		return ofDevice
	case f.Tool != "":
		return ofTool
	case succeeded:
		return ofCommands
	case f.State != "":
		return ofState
	case f.Agent != "":
		return ofAgent
	}
	return ofTenant
}

type traceRow struct {
	Mark
	Trace uuid.UUID
	Type  string
}

// Traces returns a page of traces, newest first.
func (v *Views) Traces(ctx context.Context, filter TraceFilter, page contracts.Page) (list contracts.TraceList, err error) {
	l := listing{sql: listTracesSQL, walk: filter.walk(), args: filter.arguments(), from: filter.From, before: filter.To}
	var rows []traceRow
	if rows, list.NextCursor, err = pageOf[traceRow](ctx, v, l, page); err != nil {
		return list, err
	}
	ids, matched := make([]uuid.UUID, len(rows)), make(map[string]traceRow, len(rows))
	for i, row := range rows {
		ids[i], matched[event.TraceText(row.Trace)] = row.Trace, row
	}
	list.Items, err = v.summarise(ctx, filter, ids)
	for i, item := range list.Items {
		list.Items[i].At, list.Items[i].Type = matched[item.TraceID].At.UTC(), matched[item.TraceID].Type
	}
	return list, err
}

// summarise keeps the order of the ids, and leaves out any that the tenant has no part in.
func (v *Views) summarise(ctx context.Context, filter TraceFilter, ids []uuid.UUID) ([]contracts.TraceSummary, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	args := filter.arguments()
	args["traces"] = idColumn(ids, func(id *uuid.UUID) uuid.UUID { return *id })
	return query(ctx, v, func(row pgx.CollectableRow) (s contracts.TraceSummary, err error) {
		var id uuid.UUID
		err = row.Scan(&id, &s.At, &s.Type, &s.Tool, &s.State, &s.DeviceID, &s.Agent)
		s.TraceID, s.At = event.TraceText(id), s.At.UTC()
		return s, err
	}, summariseTracesSQL, args)
}

// Find returns the tenant's trace with this id, that of a command or a turn, or the latest of a conversation's, oldest first.
func (v *Views) Find(ctx context.Context, tenant string, id uuid.UUID) ([]contracts.TraceSummary, error) {
	if err := v.store.CatchUp(ctx, v.follower); err != nil {
		return nil, err
	}
	var first eventstore.Event
	for e, err := range v.store.Read(ctx, eventstore.Query{Streams: []uuid.UUID{id}, Limit: 1}) {
		if first = e; err != nil {
			return nil, err
		}
	}
	ids := []uuid.UUID{id}
	switch kind := kindOf(first.Type); {
	case first.Tenant != tenant:
	case kind == command.Kind || kind == turn.Kind:
		ids[0] = first.Trace
	case kind == conversation.Kind:
		return v.relatedSummaries(ctx, tenant, uuid.Nil, []tracePart{{Stream: id, Type: first.Type}})
	}
	return v.summarise(ctx, TraceFilter{Tenant: tenant}, ids)
}

func (v *Views) relatedSummaries(ctx context.Context, tenant string, trace uuid.UUID, parts []tracePart) ([]contracts.TraceSummary, error) {
	related, err := v.related(ctx, trace, parts)
	if err != nil {
		return nil, err
	}
	ids := make([]uuid.UUID, len(related))
	for i, text := range related {
		ids[i] = event.ParseTrace(text)
	}
	return v.summarise(ctx, TraceFilter{Tenant: tenant}, ids)
}
