package projections

import (
	"context"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/turn"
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

// OpenCommands returns the commands that began at or before the position and may yet be sent.
func (v *Views) OpenCommands(ctx context.Context, position int64) ([]uuid.UUID, error) {
	const open walk = "state in ('PREPARED', 'CONFIRMED', 'EXECUTING')"
	return current(ctx, v, pgx.RowTo[uuid.UUID], "select stream from "+open.rows()+" where type = 'command.prepared' and position <= $1", position)
}

// PreparedBy returns the commands that wait for the actor's confirmation, whatever their subject.
func (v *Views) PreparedBy(ctx context.Context, tenant string, by identity.Actor) ([]uuid.UUID, error) {
	return v.startedBy(ctx, string(command.Prepared), tenant, by)
}

// RunningBy returns the turns that the actor has running.
func (v *Views) RunningBy(ctx context.Context, tenant string, by identity.Actor) ([]uuid.UUID, error) {
	return v.startedBy(ctx, string(turn.Running), tenant, by)
}

func (v *Views) startedBy(ctx context.Context, state, tenant string, by identity.Actor) ([]uuid.UUID, error) {
	return current(ctx, v, pgx.RowTo[uuid.UUID], "select stream from "+ofState.rows()+" where client = @client and user_ref = @user and device = @device",
		pgx.NamedArgs{"state": state, "tenant": tenant, "client": by.Client, "user": by.UserRef, "device": by.Device})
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
