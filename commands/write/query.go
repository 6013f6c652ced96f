package write

import (
	"context"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/projections"
)

// Get returns the caller's own command, or to an operator any of the tenant's.
func (s *Service) Get(ctx context.Context, caller access.Caller, id uuid.UUID) (contracts.Command, error) {
	attempt := access.Attempt{Caller: caller, Operation: "get", Need: command.ToWrite, Command: id}
	if !caller.Claims(catalog.ScopeOperate) {
		return s.act(ctx, attempt, ownedBy(caller), nil)
	}
	attempt.Need = access.ToOperate
	return s.act(ctx, attempt, anyInTenant, nil)
}

// List returns a page of the caller's own commands, or to an operator the tenant's. An empty state matches all.
func (s *Service) List(ctx context.Context, caller access.Caller, state contracts.State, page contracts.Page) (list contracts.CommandList, err error) {
	filter := projections.CommandFilter{Owner: caller.Owner(), WholeTenant: caller.Claims(catalog.ScopeOperate), State: state}
	attempt := access.Attempt{Caller: caller, Operation: "list", Need: command.ToWrite}
	if filter.WholeTenant {
		attempt.Need = access.ToOperate
	}
	err = s.Gate.Act(ctx, &attempt, func(u *journal.Unit, _ identity.Authority) error {
		if state != "" && !slices.Contains(contracts.States, state) {
			return contracts.InvalidArgument("state", fmt.Sprintf("must be one of %v", contracts.States))
		}
		err := s.recover(ctx, u.Epoch())
		if err == nil {
			list, err = s.page(ctx, caller, filter, page)
		}
		return err
	})
	return list, err
}

func (s *Service) page(ctx context.Context, caller access.Caller, filter projections.CommandFilter, page contracts.Page) (list contracts.CommandList, err error) {
	rows, more, err := s.Views.Commands(ctx, filter, page)
	if err != nil {
		return list, err
	}
	ids := make([]uuid.UUID, len(rows))
	for i, row := range rows {
		ids[i] = row.ID
	}
	var read, size int
	for e, err := range s.commands.Each(ctx, ids) {
		if err != nil {
			return list, err
		}
		// A command can move on between the two queries.
		if view := projections.CommandView(e.State, caller.Principal); filter.State == "" || view.State == filter.State {
			list.Items = append(list.Items, view)
		}
		if read, size = read+1, size+e.Size; size >= projections.PageBytes {
			break
		}
	}
	if read > 0 && (more || read < len(rows)) {
		list.NextCursor = rows[read-1].Cursor()
	}
	return list, nil
}
