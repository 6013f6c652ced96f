package projections

import (
	"context"
	_ "embed"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/identity"
)

//go:embed sql/list_commands.sql
var listCommandsSQL string

// CommandFilter selects commands. An empty State matches all.
type CommandFilter struct {
	Owner identity.Owner
	// WholeTenant widens the list from the owner's commands to those of the owner's tenant.
	WholeTenant bool
	State       contracts.State
}

// Listed is a command's row in a list.
type Listed struct {
	Mark
	ID uuid.UUID
}

// Commands returns a page of commands, newest first, and whether there are more.
func (v *Views) Commands(ctx context.Context, filter CommandFilter, page contracts.Page) (rows []Listed, more bool, err error) {
	args := pgx.NamedArgs{
		"tenant": filter.Owner.Tenant, "state": filter.State, "own": !filter.WholeTenant,
		"subject": filter.Owner.SubjectRef, "client": filter.Owner.Client, "user": filter.Owner.UserRef,
	}
	size, err := pageArguments(args, page, time.Time{})
	if err != nil {
		return nil, false, err
	}
	rows, err = current(ctx, v, pgx.RowToStructByPos[Listed], listCommandsSQL, args)
	return rows[:min(size, len(rows))], len(rows) > size, err
}

// OpenCommands returns the commands that began at or before the position and may yet be sent.
func (v *Views) OpenCommands(ctx context.Context, position int64) ([]uuid.UUID, error) {
	return current(ctx, v, pgx.RowTo[uuid.UUID], `
		select stream from countersign.activity
		where state in ('PREPARED', 'CONFIRMED', 'EXECUTING') and type = 'command.prepared' and position <= $1`, position)
}

// PreparedBy returns the commands that wait for the actor's confirmation, whatever their subject.
func (v *Views) PreparedBy(ctx context.Context, tenant string, by identity.Actor) ([]uuid.UUID, error) {
	return current(ctx, v, pgx.RowTo[uuid.UUID], `
		select stream from countersign.activity
		where state = 'PREPARED' and tenant = $1 and client = $2 and user_ref = $3 and device = $4`, tenant, by.Client, by.UserRef, by.Device)
}

// CountUnknown counts the commands in doubt, in every tenant. It may lag the log.
func (v *Views) CountUnknown(ctx context.Context) (int64, error) {
	counts, err := query(ctx, v, pgx.RowTo[int64], "select count(*) from countersign.activity where state = 'UNKNOWN'")
	if err != nil {
		return 0, err
	}
	return counts[0], nil
}
