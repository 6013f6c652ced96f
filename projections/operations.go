package projections

import (
	"context"
	_ "embed"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/eventstore"
)

//go:embed sql/list_security.sql
var listSecuritySQL string

type securityRow struct {
	Mark
	Trace uuid.UUID
	Type  string
	Meta  []byte
}

// SecurityEvents returns a page of a tenant's, newest first. An empty type matches all.
func (v *Views) SecurityEvents(ctx context.Context, tenant, eventType string, page contracts.Page) (list contracts.SecurityEventList, err error) {
	l := listing{sql: listSecuritySQL, walk: ofSecurity, args: pgx.NamedArgs{"tenant": tenant, "type": eventType}}
	if eventType != "" {
		l.walk = ofSecurityType
	}
	var rows []securityRow
	rows, list.NextCursor, err = pageOf[securityRow](ctx, v, l, page)
	for _, row := range rows {
		list.Items = append(list.Items, contracts.SecurityEvent{At: row.At.UTC(), Type: row.Type, TraceID: event.TraceText(row.Trace), Details: row.Meta})
	}
	return list, err
}

// CountUnsettled counts a tenant's commands that are in doubt or open. It may lag the log.
func (v *Views) CountUnsettled(ctx context.Context, tenant string) ([]contracts.StateCount, error) {
	const ofEachState walk = "tenant = $1 and state = s.state and state not in ('', 'SUCCEEDED')"
	return query(ctx, v, pgx.RowToStructByPos[contracts.StateCount], `
		select s.state, (select count(*) from `+ofEachState.rows()+` where type = 'command.prepared')
		from unnest('{UNKNOWN,PREPARED,CONFIRMED,EXECUTING}'::text[]) s (state)`, tenant)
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
