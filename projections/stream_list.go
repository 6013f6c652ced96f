package projections

import (
	"context"
	_ "embed"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/conversation"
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

// Conversations returns a page of an owner's conversations, newest first, and the cursor of the next if there is one.
func (v *Views) Conversations(ctx context.Context, owner identity.Owner, page contracts.Page) (ids []uuid.UUID, next string, err error) {
	rows, next, err := pageOf[Listed](ctx, v, CommandFilter{Owner: owner}.listing(conversation.TypeOpened), page)
	for _, row := range rows {
		ids = append(ids, row.ID)
	}
	return ids, next, err
}
