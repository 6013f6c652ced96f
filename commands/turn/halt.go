package turn

import (
	"context"
	"errors"
	"net/http"

	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/model"
	"github.com/countersign-engine/countersign/domain/turn"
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
	_ = r.impose(lastFrame(h.ending, h.code, r.models.Used(), r.scene.Voice()))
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
