package trace

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/projections"
)

// States are those that traces can be found by: a command's, and then those that only a turn has.
var States = []string{
	string(contracts.StatePrepared), string(contracts.StateConfirmed), string(contracts.StateExecuting), string(contracts.StateSucceeded),
	string(contracts.StateFailed), string(contracts.StateUnknown), string(contracts.StateRejected), string(contracts.StateExpired),
	string(contracts.TurnRunning), string(contracts.TurnCompleted), string(contracts.TurnCancelled),
}

// Filter may name its subject by reference, which unlike a name can go in an address.
type Filter struct {
	contracts.TraceFilter
	SubjectRef uuid.UUID
}

// List returns a page of the tenant's traces, newest first.
func (s Service) List(ctx context.Context, caller access.Caller, filter Filter, page contracts.Page) (list contracts.TraceList, err error) {
	selected := projections.TraceFilter{
		Tenant: caller.Tenant, Device: filter.DeviceID, Agent: filter.Agent, Tool: filter.Tool, State: strings.ToUpper(filter.State),
		Subject: filter.SubjectRef, From: filter.From, To: filter.To,
	}
	if filter.Subject != "" {
		selected.Subject = s.Gate.Ref(caller.Tenant, filter.Subject)
	}
	invalid := cmp.Or(
		problem.Name("subject", filter.Subject), problem.Name("deviceId", filter.DeviceID),
		problem.Name("agent", filter.Agent), problem.Name("tool", filter.Tool), checkState(selected.State))
	attempt := access.Attempt{Caller: caller, Operation: "list traces", Need: toRead}
	err = s.Gate.Act(ctx, &attempt, func(*journal.Unit, identity.Authority) (err error) {
		if invalid != nil {
			return invalid
		}
		list, err = s.Views.Traces(ctx, selected, page)
		return err
	})
	return list, err
}

func checkState(state string) error {
	if state != "" && !slices.Contains(States, state) {
		return contracts.InvalidArgument("state", fmt.Sprintf("must be one of %v", States))
	}
	return nil
}

// Find returns the traces that the id of a trace, a command, a turn or a conversation leads to. Another tenant's
// id leads to none.
func (s Service) Find(ctx context.Context, caller access.Caller, id uuid.UUID) (found []contracts.TraceSummary, err error) {
	attempt := access.Attempt{Caller: caller, Operation: "find traces", Need: toRead}
	err = s.Gate.Act(ctx, &attempt, func(*journal.Unit, identity.Authority) (err error) {
		if id != uuid.Nil {
			found, err = s.Views.Find(ctx, caller.Tenant, id)
		}
		return err
	})
	return found, err
}
