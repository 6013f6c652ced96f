package turn

import (
	"context"
	"errors"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/conversation"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/task"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/turn"
)

// emit commits frames under the user's authority, so none is made for a visit that has ended.
func (r *run) emit(ctx context.Context, frames ...turn.Frame) error {
	return r.compose(ctx, func(look) ([]turn.Frame, error) { return frames, nil })
}

// compose is emit for frames that depend on how the tasks stand.
func (r *run) compose(ctx context.Context, framesFrom func(look) ([]turn.Frame, error)) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	attempt := access.Attempt{Caller: r.scene.Caller, Operation: "answer", Underway: true, Need: conversation.ToTalk}
	return r.commit(func(ctx context.Context, add adder) error {
		return r.Gate.Act(ctx, &attempt, func(u *journal.Unit, authority identity.Authority) error {
			frames, err := framesFrom(func() (task.Scene, error) {
				return r.Tasks.EnterWithAgent(ctx, u, &attempt, authority, r.scene.Conversation.Stream)
			})
			if err != nil {
				return err
			}
			return add(u, frames)
		})
	})
}

// impose commits frames on the engine's own authority.
func (r *run) impose(frames ...turn.Frame) error {
	return r.commit(func(ctx context.Context, add adder) error {
		return r.Journal.Do(ctx, func(u *journal.Unit) error { return add(u, frames) })
	})
}

// verify stops the run if its turn has been ended from outside.
func (r *run) verify() {
	go func() { _ = r.impose() }()
}

// An adder puts frames into a decision, unless the turn has ended.
type adder func(*journal.Unit, []turn.Frame) error

// commit shows readers the frames only once they are durable. If the turn has been ended from outside, it
// shows them that, and stops the run. Stopping the run does not cut a commit short.
func (r *run) commit(decide func(context.Context, adder) error) error {
	r.committing.Lock()
	defer r.committing.Unlock()
	ctx, known := context.Background(), r.feed.latest()
	var after entry
	err := decide(ctx, func(u *journal.Unit, frames []turn.Frame) (err error) {
		if known, err = r.turns.Resume(ctx, u, known); err != nil {
			return err
		}
		if after = known; known.State.State != turn.Running {
			return turn.ErrEnded
		}
		after, err = r.add(ctx, u, known, frames...)
		return err
	})
	switch {
	case errors.Is(err, turn.ErrEnded):
		r.feed.publish(after)
		r.stop(err)
	case err == nil:
		if r.feed.publish(after); r.elsewhere.Load() && after.Version > known.Version {
			r.Signals.Move(r.feed.id)
		}
	}
	return err
}

// note records a step beside the turn, even after the turn has been stopped.
func (r *run) note(ctx context.Context, e event.Event) error {
	return r.Journal.Do(context.WithoutCancel(ctx), func(u *journal.Unit) error {
		u.Note(r.scene.Caller.Origin(), e)
		return nil
	})
}
