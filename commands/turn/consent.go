package turn

import (
	"context"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/commands/task"
	"github.com/countersign-engine/countersign/commands/write"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/choice"
	"github.com/countersign-engine/countersign/domain/command"
	domain "github.com/countersign-engine/countersign/domain/task"
	"github.com/countersign-engine/countersign/domain/wording"
)

// pending is the task whose command the terminal says it showed, or else the active one.
func (r *run) pending() domain.Task {
	for _, t := range r.scene.Board.Tasks {
		if r.showed(t.Command) {
			return t
		}
	}
	return r.scene.Board.Active()
}

func (r *run) awaitsConsent(t domain.Task) bool {
	return r.scene.Commands.State(t.Command) == command.Prepared
}

func (r *run) showed(id uuid.UUID) bool {
	return id != uuid.Nil && r.scene.Commands[id].Preparation.Digest == r.seen().Digest
}

// consent confirms only the command whose digest the terminal showed. It also rejects one that the turn just
// before presented, if the terminal names none. Anything else is presented again.
func (r *run) consent(ctx context.Context, t domain.Task, intent choice.Intent) (response, error) {
	a, caller := task.NewAccount(r.scene), r.scene.Caller
	justPresented := r.seen().Digest == "" && r.scene.Conversation.State.Previous().Presented == t.Command
	var refusal error
	switch waiting := r.awaitsConsent(t); {
	case t.Command == uuid.Nil:
		if !slices.ContainsFunc(r.scene.Board.Tasks, r.awaitsConsent) {
			a.Say(wording.NothingPending)
		}
		a.Remind()
		return ready(a), nil
	case waiting && intent == choice.Confirm && r.showed(t.Command):
		terms := write.Terms{Key: r.feed.id.String(), Wait: writeWait}
		_, refusal = r.Writes.Confirm(ctx, caller, t.Command, contracts.ConfirmRequest{Digest: r.seen().Digest}, terms)
	case waiting && intent == choice.Reject && (r.showed(t.Command) || justPresented):
		_, refusal = r.Writes.Reject(ctx, caller, t.Command, contracts.RejectRequest{Reason: strings.TrimSpace(r.Text)})
	default:
		a.Present(t)
		return ready(a), nil
	}
	if refusal != nil && !refused(refusal) {
		return nil, refusal
	}
	return fromLatest(func(a *task.Account) { afterConsent(a, t, refusal) }), nil
}

func afterConsent(a *task.Account, t domain.Task, refusal error) {
	switch state := a.Commands.State(t.Command); {
	case state == command.None:
		// Another request has moved the task on, and it no longer names the command.
		a.Remind()
	case state != command.Prepared:
		a.Present(t)
	case problem.Of(refusal).Code == contracts.CodeEquivalentCommandOpen:
		a.Say(wording.AlreadyOpen)
	default:
		a.Say(wording.CannotGoAhead)
	}
}
