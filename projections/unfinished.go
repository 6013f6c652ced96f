package projections

import (
	"context"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
)

// Unfinished is a running turn, or a command that is open or in doubt.
type Unfinished struct {
	Stream, Subject uuid.UUID
	State           string
}

// Unfinished lists what is unfinished about any of a tenant's subjects.
func (v *Views) Unfinished(ctx context.Context, tenant string, subjects ...uuid.UUID) ([]Unfinished, error) {
	const unfinished walk = "tenant = $1 and state in ('RUNNING', 'PREPARED', 'CONFIRMED', 'EXECUTING', 'UNKNOWN')"
	return current(ctx, v, pgx.RowToStructByPos[Unfinished],
		"select stream, subject, state from "+unfinished.rows()+" where subject = any($2) and type in ('command.prepared', 'turn.started')", tenant, subjects)
}

// Boards lists a subject's task boards.
func (v *Views) Boards(ctx context.Context, tenant string, subject uuid.UUID) ([]uuid.UUID, error) {
	return current(ctx, v, pgx.RowTo[uuid.UUID], "select distinct stream from "+ofSubject.rows()+" where tenant = @tenant and type like 'task.%'",
		pgx.NamedArgs{"tenant": tenant, "subject": subject})
}

// Knows reports whether any of a tenant's events is about the subject.
func (v *Views) Knows(ctx context.Context, tenant string, subject uuid.UUID) (bool, error) {
	found, err := current(ctx, v, pgx.RowTo[uuid.UUID], "select stream from "+ofSubject.rows()+" where tenant = @tenant limit 1",
		pgx.NamedArgs{"tenant": tenant, "subject": subject})
	return len(found) > 0, err
}
