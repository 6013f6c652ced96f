package projections

import (
	"context"
	_ "embed"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/event"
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
