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

// A response words the answer, within the commit that records it. It may be asked again, so it changes nothing.
type response func(look) (*task.Account, error)

// A look finds the scene within that commit.
type look func() (task.Scene, error)

// ready is a response that has been worded already.
func ready(a *task.Account) response {
	return func(look) (*task.Account, error) { return a, nil }
}

// fromLatest is a response about the scene as it stands when the answer is recorded.
func fromLatest(say func(*task.Account)) response {
	return func(look look) (*task.Account, error) {
		scene, err := look()
		if err != nil {
			return nil, err
		}
		a := task.NewAccount(scene)
		say(a)
		return a, nil
	}
}

// A reflex acts on an input that needs no model.
type reflex func(context.Context) (response, error)

func (r *run) respond(ctx context.Context) (response, error) {
	if r.checked {
		if err := r.screen(r.scene, r.feed.id).CheckInput(ctx, r.Text); err != nil {
			return nil, err
		}
	}
	if !r.asksModel() {
		return r.reflex(ctx)
	}
	found, err := r.converse(ctx)
	return fromLatest(func(a *task.Account) { r.conclude(a, found) }), err
}

// chooseReflex leaves to the model only what is neither a choice nor a confirmation.
func (r *run) chooseReflex(reading choice.Reading) reflex {
	if r.Interaction != nil {
		return func(ctx context.Context) (response, error) { return r.choose(ctx, *r.Interaction) }
	}
	board, pending := r.scene.Board, r.pending()
	switch intent := reading.Intent; {
	case intent == choice.OtherPerson && r.scene.Caller.User == r.scene.Caller.Subject:
		return r.only(func(a *task.Account) { a.Say(wording.OtherPerson) })
	case len(board.Tasks) == 0:
	case intent == choice.Pick, intent == choice.Unclear && len(r.scene.Snapshot.Names()) > 0:
		return func(ctx context.Context) (response, error) { return r.pick(ctx, reading) }
	case intent == choice.Confirm, intent == choice.Reject:
		return func(ctx context.Context) (response, error) { return r.consent(ctx, pending, intent) }
	case intent == choice.Assent && r.awaitsConsent(pending):
		return r.only(func(a *task.Account) { a.Present(pending) })
	case intent == choice.Resume && board.LastPaused().State != domain.None:
		return r.resume
	}
	return nil
}

// only is a reflex that says something and does nothing.
func (r *run) only(say func(*task.Account)) reflex {
	return func(context.Context) (response, error) {
		a := task.NewAccount(r.scene)
		say(a)
		return ready(a), nil
	}
}

func (r *run) seen() contracts.Seen { return *cmp.Or(r.Seen, new(contracts.Seen)) }

func refused(err error) bool {
	p, ok := errors.AsType[*contracts.Problem](err)
	return ok && p.Status < http.StatusInternalServerError
}
