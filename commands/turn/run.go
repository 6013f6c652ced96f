package turn

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/conversation"
	"github.com/countersign-engine/countersign/commands/gateway"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/commands/task"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/choice"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/model"
	"github.com/countersign-engine/countersign/domain/turn"
	"github.com/countersign-engine/countersign/projections"
	"github.com/google/uuid"
)

const (
	longestTurn = 10 * time.Minute
	// presentWithin bounds the wait for a presentation, which comes after the answer.
	presentWithin = 5 * time.Second
)

// halt is a reason for which the engine itself stops a run.
type halt struct {
	ending string
	code   turn.Code
}

func (h halt) Error() string { return string(h.code) }

var (
	haltTimedOut    = halt{turn.TypeFailed, turn.CodeTimedOut}
	haltInterrupted = halt{turn.TypeFailed, turn.CodeInterrupted}
	haltAbandoned   = halt{turn.TypeCancelled, turn.CodeAbandoned}
	haltAccessEnded = halt{turn.TypeCancelled, turn.CodeAccessEnded}
)

// run is a turn on the node that is answering it.
type run struct {
	*Service
	contracts.TurnRequest
	// scene is as the turn found it.
	scene task.Scene
	// reflex is what code does about the input. If that is nil, the model is asked, starting with first.
	reflex reflex
	first  model.Request
	// checked means that nothing acts on the input until the content check has passed it.
	checked bool
	models  *gateway.Session
	stop    context.CancelCauseFunc
	feed    *feed
	// elsewhere is set once another node has shown interest, and so needs to hear of each frame.
	elsewhere atomic.Bool
	// committing keeps the run's own commits in order.
	committing sync.Mutex
}

func (s *Service) newRun(request contracts.TurnRequest, scene task.Scene, models *gateway.Session) *run {
	r := &run{Service: s, TurnRequest: request, scene: scene, models: models}
	r.scene.Caller.Channel, r.scene.Caller.Words = "tap", request.Text
	if request.Interaction == nil {
		r.scene.Caller.Channel = "words"
	}
	var reading choice.Reading
	if len(scene.Agent.Tasks) > 0 {
		reading = choice.Read(request.Text, scene.Snapshot.Names())
	}
	r.reflex = r.chooseReflex(reading)
	r.checked = s.screen(scene, uuid.Nil).ChecksInput() && (r.asksModel() || hasFreeText(request.Text, reading.Intent))
	return r
}

func (r *run) asksModel() bool { return r.reflex == nil }

func (r *run) launch(started entry, leave func()) {
	ctx, stop := context.WithCancelCause(r.living)
	r.feed, r.stop = newFeed(started), stop
	r.runs.Store(started.Stream, r)
	go func() {
		defer leave()
		defer r.feed.close()
		defer r.runs.CompareAndDelete(started.Stream, r)
		defer r.models.Close(ctx)
		defer stop(nil)
		defer time.AfterFunc(longestTurn, func() { stop(haltTimedOut) }).Stop()
		if err := r.answer(ctx); err != nil {
			r.fail(ctx, err)
		}
	}()
}

// answer turns a panic into a failure, as the HTTP server would, so that one turn cannot put every write in doubt.
func (r *run) answer(ctx context.Context) (err error) {
	defer func() {
		if recover() != nil {
			err = fmt.Errorf("panic in a turn: %s", debug.Stack())
		}
	}()
	account, err := r.respond(ctx)
	if err != nil {
		return err
	}
	frames, completed := answerFrames(account, r.models.Used()), lastFrame(turn.TypeCompleted, "", r.models.Used(), account.Voice())
	wanted := r.Capabilities == nil || r.Capabilities.Presentation == nil || *r.Capabilities.Presentation
	if !wanted || !account.Offered || account.Presentation() == nil {
		return r.emit(ctx, append(frames, completed)...)
	}
	if err := r.emit(ctx, frames...); err != nil {
		return err
	}
	return r.emit(ctx, append(r.present(ctx, account.Scene), completed)...)
}

// present gives no frame if the presentation fails or is slow. The answer has been sent by then.
func (r *run) present(ctx context.Context, scene task.Scene) []turn.Frame {
	rendering, cancel := context.WithTimeout(ctx, presentWithin)
	defer cancel()
	presentation, err := r.Tasks.Render(rendering, scene)
	if err != nil {
		_ = r.note(ctx, &turn.PresentationFailed{Turn: r.feed.id, Code: string(problem.Of(err).Code)})
		return nil
	}
	return []turn.Frame{{Type: turn.TypePresented, Content: turn.Body{Data: projections.Wire(presentation)}}}
}

// emit commits frames under the user's authority, so none is made for a visit that has ended.
func (r *run) emit(ctx context.Context, frames ...turn.Frame) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	attempt := access.Attempt{Caller: r.scene.Caller, Operation: "answer", Underway: true, Need: conversation.ToTalk}
	return r.commit(frames, func(ctx context.Context, decide func(*journal.Unit) error) error {
		return r.Gate.Act(ctx, &attempt, func(u *journal.Unit, _ identity.Authority) error { return decide(u) })
	})
}

// commit shows readers the frames only once they are durable. If the turn has been ended from outside, it
// shows them that, and stops the run.
func (r *run) commit(frames []turn.Frame, do func(context.Context, func(*journal.Unit) error) error) error {
	r.committing.Lock()
	defer r.committing.Unlock()
	ctx, known := context.Background(), r.feed.latest()
	var after entry
	err := do(ctx, func(u *journal.Unit) (err error) {
		if known, err = r.turns.Resume(ctx, u, known); err != nil {
			return err
		}
		if after = known; known.State.State != turn.Running {
			return turn.ErrEnded
		}
		after, err = r.add(ctx, u, known, frames...)
		return err
	})
	if err == nil || errors.Is(err, turn.ErrEnded) {
		if r.feed.publish(after); r.elsewhere.Load() && len(frames) > 0 {
			r.Signals.Move(r.feed.id)
		}
	}
	if errors.Is(err, turn.ErrEnded) {
		r.stop(err)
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

// fail ends the turn with what it has. If even that cannot be saved, the turn's lease runs out and the sweep ends it.
func (r *run) fail(ctx context.Context, err error) {
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if errors.Is(err, turn.ErrEnded) {
		return
	}
	h := haltFor(err)
	if r.feed.latest().State.Answer != nil {
		h = halt{ending: turn.TypeCompleted}
	}
	if h.ending == turn.TypeFailed {
		details := []any{"turnId", r.feed.id, "traceId", event.TraceText(r.scene.Caller.Trace), "code", h.code}
		// A refusal's own words can quote what a user or a model wrote.
		if problem.Of(err).Status >= http.StatusInternalServerError {
			details = append(details, "error", err)
		}
		r.Logger.Warn("a turn failed", details...)
	}
	_ = r.commit([]turn.Frame{lastFrame(h.ending, h.code, r.models.Used(), r.scene.Voice())}, r.Journal.Do)
}

func haltFor(err error) halt {
	if h, ok := errors.AsType[halt](err); ok {
		return h
	}
	if failure, ok := errors.AsType[*model.Error](err); ok {
		return halt{turn.TypeFailed, turn.Code(failure.Code)}
	}
	p := problem.Of(err)
	if p.Status == http.StatusUnauthorized || p.Status == http.StatusForbidden {
		return haltAccessEnded
	}
	return halt{turn.TypeFailed, turn.Code(p.Code)}
}
