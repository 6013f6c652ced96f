package turn

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/countersign-engine/countersign/commands/gateway"
	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/commands/task"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/choice"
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
	r.list(r)
	go func() {
		defer leave()
		defer r.feed.close()
		defer r.unlist(r)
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
	response, err := r.respond(ctx)
	if err != nil {
		return err
	}
	account, err := r.say(ctx, response)
	if err != nil || !r.presents(account) {
		return err
	}
	return r.emit(ctx, append(r.present(ctx, account.Scene), r.completed())...)
}

// say commits the answer. That ends the turn, unless a presentation is to follow.
func (r *run) say(ctx context.Context, response response) (account *task.Account, err error) {
	err = r.compose(ctx, func(look look) (frames []turn.Frame, err error) {
		if account, err = response(look); err != nil {
			return nil, err
		}
		if frames = answerFrames(account, r.models.Used()); !r.presents(account) {
			frames = append(frames, r.completed())
		}
		return frames, nil
	})
	return account, err
}

func (r *run) completed() turn.Frame {
	return lastFrame(turn.TypeCompleted, "", r.models.Used(), r.scene.Voice())
}

func (r *run) presents(account *task.Account) bool {
	wanted := r.Capabilities == nil || r.Capabilities.Presentation == nil || *r.Capabilities.Presentation
	return wanted && account.Offered && account.Presentation() != nil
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
