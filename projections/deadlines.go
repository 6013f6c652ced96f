package projections

import (
	"context"
	_ "embed"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/countersign-engine/countersign/eventstore"
)

//go:embed sql/take_due.sql
var takeDueSQL string

// Deadline is an aggregate that needs attention. It is a hint: the aggregate may have moved on.
type Deadline struct {
	Stream uuid.UUID
	Kind   string
}

// TakeDue returns up to limit deadlines that have passed, and puts them off so that other nodes leave them alone.
func (v *Views) TakeDue(ctx context.Context, now, again time.Time, limit int) ([]Deadline, error) {
	return query(ctx, v, pgx.RowToStructByPos[Deadline], takeDueSQL, now, again, limit)
}

// Postpone moves a deadline, unless it has been cleared.
func (v *Views) Postpone(ctx context.Context, stream uuid.UUID, until time.Time) error {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	_, err := v.store.Pool().Exec(ctx, "update countersign.deadlines set due = $2 where stream = $1", stream, until)
	return eventstore.Unavailable(err)
}
