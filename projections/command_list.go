package projections

import (
	"context"
	_ "embed"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/identity"
)

//go:embed sql/list_streams.sql
var listStreamsSQL string

// CommandFilter selects commands. An empty State matches all.
type CommandFilter struct {
	Owner identity.Owner
	// WholeTenant widens the list from the owner's commands to those of the owner's tenant.
	WholeTenant bool
	State       contracts.State
}

// Listed is a stream's row in a list.
type Listed struct {
	Mark
	ID uuid.UUID
}

// listing is of the streams that begin with an event of the type.
func (f CommandFilter) listing(eventType string) listing {
	l := listing{sql: listStreamsSQL, walk: ofSubject, args: pgx.NamedArgs{
		"type": eventType, "tenant": f.Owner.Tenant, "state": f.State, "own": !f.WholeTenant,
		"subject": f.Owner.SubjectRef, "client": f.Owner.Client, "user": f.Owner.UserRef,
	}}
	if f.WholeTenant {
		l.walk = ofState
		if f.State == "" || f.State == contracts.StateSucceeded {
			l.walk = ofCommands
		}
	}
	return l
}

// Commands returns a page of commands, newest first, and whether there are more.
func (v *Views) Commands(ctx context.Context, filter CommandFilter, page contracts.Page) (rows []Listed, more bool, err error) {
	rows, next, err := pageOf[Listed](ctx, v, filter.listing(command.TypePrepared), page)
	return rows, next != "", err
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

// CountUnknown counts the commands in doubt, in every tenant. It may lag the log.
func (v *Views) CountUnknown(ctx context.Context) (int64, error) {
	counts, err := query(ctx, v, pgx.RowTo[int64], "select count(*) from countersign.activity where state = 'UNKNOWN'")
	if err != nil {
		return 0, err
	}
	return counts[0], nil
}
