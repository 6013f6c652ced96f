package turn

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/countersign-engine/countersign/commands/task"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/choice"
	domain "github.com/countersign-engine/countersign/domain/task"
	"github.com/countersign-engine/countersign/domain/wording"
)

// writeWait is how long a turn waits for a write before it says that the write is still under way.
const writeWait = 30 * time.Second

// reflex is an answer that needs no model.
type reflex func(context.Context) (*task.Account, error)

// A look finds the scene within the commit of the answer, so the answer is true when it is recorded.
type look func() (task.Scene, error)

// A response words the answer. It may be asked again, so it changes nothing.
type response func(look) (*task.Account, error)

func (r *run) respond(ctx context.Context) (response, error) {
	if r.checked {
		if err := r.screen(r.scene, r.feed.id).CheckInput(ctx, r.Text); err != nil {
			return nil, err
		}
	}
	if !r.asksModel() {
		account, err := r.reflex(ctx)
		return func(look) (*task.Account, error) { return account, nil }, err
	}
	found, err := r.converse(ctx)
	return func(look look) (*task.Account, error) {
		now, err := look()
		if err != nil {
			return nil, err
		}
		return r.conclude(now, found), nil
	}, err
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

func (r *run) freshAccount(ctx context.Context) (*task.Account, error) {
	scene, err := r.Tasks.Look(ctx, r.scene.Caller, r.scene.Conversation.Stream)
	return task.NewAccount(scene), err
}

func refused(err error) bool {
	p, ok := errors.AsType[*contracts.Problem](err)
	return ok && p.Status < http.StatusInternalServerError
}
