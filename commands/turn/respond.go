package turn

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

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

// writeWait is how long a turn waits for a write before it says that the write is still under way.
const writeWait = 30 * time.Second

// reflex is an answer that needs no model.
type reflex func(context.Context) (*task.Account, error)

func (r *run) respond(ctx context.Context) (*task.Account, error) {
	if r.checked {
		if err := r.screen(r.scene, r.feed.id).CheckInput(ctx, r.Text); err != nil {
			return nil, err
		}
	}
	if r.asksModel() {
		return r.converse(ctx)
	}
	return r.reflex(ctx)
}

// chooseReflex leaves to the model only what is neither a choice nor a confirmation.
func (r *run) chooseReflex(reading choice.Reading) reflex {
	if r.Interaction != nil {
		return func(ctx context.Context) (*task.Account, error) { return r.choose(ctx, *r.Interaction) }
	}
	board, pending := r.scene.Board, r.pending()
	switch intent := reading.Intent; {
	case intent == choice.OtherPerson && r.scene.Caller.User == r.scene.Caller.Subject:
		return r.only(func(a *task.Account) { a.Say(wording.OtherPerson) })
	case len(board.Tasks) == 0:
	case intent == choice.Pick, intent == choice.Unclear && len(r.scene.Snapshot.Names()) > 0:
		return func(ctx context.Context) (*task.Account, error) { return r.pick(ctx, reading) }
	case intent == choice.Confirm, intent == choice.Reject:
		return func(ctx context.Context) (*task.Account, error) { return r.consent(ctx, pending, intent) }
	case intent == choice.Assent && r.awaitsConsent(pending):
		return r.only(func(a *task.Account) { a.Present(pending) })
	case intent == choice.Resume && board.LastPaused().State != domain.None:
		return r.resume
	}
	return nil
}

// only is a reflex that says something and does nothing.
func (r *run) only(say func(*task.Account)) reflex {
	return func(context.Context) (*task.Account, error) {
		a := task.NewAccount(r.scene)
		say(a)
		return a, nil
	}
}

func (r *run) seen() contracts.Seen { return *cmp.Or(r.Seen, new(contracts.Seen)) }

func (r *run) look(ctx context.Context) (*task.Account, error) {
	scene, err := r.Tasks.Look(ctx, r.scene.Caller, r.scene.Conversation.Stream)
	return task.NewAccount(scene), err
}

// pick counts only against the list that the user saw, while that list is current. Unless the terminal says
// which that was, it is the one that a turn last read out.
func (r *run) pick(ctx context.Context, reading choice.Reading) (*task.Account, error) {
	a, shown := task.NewAccount(r.scene), r.scene.Snapshot
	switch version := cmp.Or(r.seen().ResultVersion, r.scene.Conversation.State.Heard); {
	case !shown.Fresh(time.Now()):
		a.Say(wording.ListExpired)
		r.Tasks.OfferAfresh(ctx, a)
	case version != shown.Version:
		a.Say(wording.ListChanged)
		a.Offer()
	case reading.Intent == choice.Unclear:
		a.Offer()
	default:
		id := shown.Content.Candidates[reading.Index].ID
		return r.choose(ctx, contracts.Interaction{ResultRef: shown.ID.String(), ResultVersion: shown.Version, CandidateID: id})
	}
	return a, nil
}

// choose answers a refusal in words, since the stream has begun.
func (r *run) choose(ctx context.Context, tap contracts.Interaction) (*task.Account, error) {
	a, refusal := r.Tasks.Choose(ctx, r.scene.Caller, r.scene.Conversation.Stream, tap, writeWait)
	if refusal == nil || !refused(refusal) {
		return a, refusal
	}
	a, err := r.look(ctx)
	if err != nil {
		return nil, err
	}
	switch problem.Of(refusal).Code {
	case contracts.CodeEquivalentCommandOpen:
		a.Remind()
	case contracts.CodeResultExpired:
		a.Say(wording.ListExpired)
		r.Tasks.OfferAfresh(ctx, a)
	case contracts.CodeResultVersionConflict:
		a.Remind()
		a.Say(wording.ListChanged)
		r.Tasks.OfferAfresh(ctx, a)
	default:
		a.Say(wording.CannotGoAhead)
	}
	return a, nil
}

func refused(err error) bool {
	p, ok := errors.AsType[*contracts.Problem](err)
	return ok && p.Status < http.StatusInternalServerError
}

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
func (r *run) consent(ctx context.Context, t domain.Task, intent choice.Intent) (*task.Account, error) {
	a, caller := task.NewAccount(r.scene), r.scene.Caller
	justPresented := r.seen().Digest == "" && r.scene.Conversation.State.Previous().Presented == t.Command
	var refusal error
	switch waiting := r.awaitsConsent(t); {
	case t.Command == uuid.Nil:
		if !slices.ContainsFunc(r.scene.Board.Tasks, r.awaitsConsent) {
			a.Say(wording.NothingPending)
		}
		a.Remind()
		return a, nil
	case waiting && intent == choice.Confirm && r.showed(t.Command):
		terms := write.Terms{Key: r.feed.id.String(), Wait: writeWait}
		_, refusal = r.Writes.Confirm(ctx, caller, t.Command, contracts.ConfirmRequest{Digest: r.seen().Digest}, terms)
	case waiting && intent == choice.Reject && (r.showed(t.Command) || justPresented):
		_, refusal = r.Writes.Reject(ctx, caller, t.Command, contracts.RejectRequest{Reason: strings.TrimSpace(r.Text)})
	default:
		a.Present(t)
		return a, nil
	}
	if refusal != nil && !refused(refusal) {
		return nil, refusal
	}
	return r.afterConsent(ctx, t, refusal)
}

func (r *run) afterConsent(ctx context.Context, t domain.Task, refusal error) (*task.Account, error) {
	a, err := r.look(ctx)
	if err != nil {
		return nil, err
	}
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
	return a, nil
}

func (r *run) resume(ctx context.Context) (*task.Account, error) {
	scene, err := r.Tasks.Resume(ctx, r.scene.Caller, r.scene.Conversation.Stream, r.scene.Board.LastPaused().Name)
	if err != nil {
		return nil, err
	}
	a, active := task.NewAccount(scene), scene.Board.Active()
	if active.Choice != nil {
		a.Outcome(active)
	}
	switch {
	case active.State != domain.Choosing:
	case scene.Snapshot.Fresh(time.Now()):
		a.Offer()
	default:
		r.Tasks.OfferAfresh(ctx, a)
	}
	return a, nil
}
