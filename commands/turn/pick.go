package turn

import (
	"cmp"
	"context"
	"time"

	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/commands/task"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/choice"
	domain "github.com/countersign-engine/countersign/domain/task"
	"github.com/countersign-engine/countersign/domain/wording"
)

// pick counts only against the list that the user saw, while that list is current. Unless the terminal says
// which that was, it is the one that a turn last read out.
func (r *run) pick(ctx context.Context, reading choice.Reading) (response, error) {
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
	return ready(a), nil
}

// choose answers a refusal in words, since the stream has begun.
func (r *run) choose(ctx context.Context, tap contracts.Interaction) (response, error) {
	a, refusal := r.Tasks.Choose(ctx, r.scene.Caller, r.scene.Conversation.Stream, tap, writeWait)
	if refusal == nil || !refused(refusal) {
		return ready(a), refusal
	}
	scene, err := r.Tasks.Look(ctx, r.scene.Caller, r.scene.Conversation.Stream)
	if err != nil {
		return nil, err
	}
	a = task.NewAccount(scene)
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
	return ready(a), nil
}

func (r *run) resume(ctx context.Context) (response, error) {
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
	return ready(a), nil
}
