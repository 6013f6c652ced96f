package metrics

import (
	"cmp"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/countersign-engine/countersign/domain/toolcall"
	"github.com/countersign-engine/countersign/domain/turn"
	"github.com/countersign-engine/countersign/domain/usage"
	"github.com/countersign-engine/countersign/eventstore"
	"github.com/countersign-engine/countersign/eventstore/cache"
)

// maxTurns bounds the turns being timed, since another node may be the one to end them.
const maxTurns = 1 << 14

// turns times this node's turns by the events that they commit.
type turns struct {
	ended                *prometheus.CounterVec
	partial, orphaned    prometheus.Counter
	firstFrame, duration *prometheus.HistogramVec

	mu sync.Mutex
	// running has each turn under its id, and also under its trace, which is all that a tool's call names.
	running cache.Cache[uuid.UUID, *timing]
}

type timing struct {
	trace               uuid.UUID
	began, first, ended time.Time
	// asked is the latest attempt, and asking is true until that is settled.
	asked       *usage.Terms
	asking      bool
	answerBytes int
	// early is true if that attempt began before the first frame. provider and tools are their parts of the wait for that frame.
	early           bool
	provider, tools time.Duration
}

func newTurns(f promauto.Factory) *turns {
	return &turns{
		ended:      counter(f, "countersign_turns_total", "Turns that ended.", "state", "code"),
		partial:    f.NewCounter(prometheus.CounterOpts{Name: "countersign_partial_turns_total", Help: "Turns that failed or were cancelled after some of their answer."}),
		orphaned:   f.NewCounter(prometheus.CounterOpts{Name: "countersign_orphaned_turns_total", Help: "Turns that were closed because their node had gone."}),
		firstFrame: answerTimes(f, "countersign_first_frame_seconds", "Time from a turn's start to its next frame, and the parts of that time.", "part"),
		duration:   answerTimes(f, "countersign_turn_seconds", "Time that turns which asked a model took."),
		running:    cache.New(cache.Options[uuid.UUID, *timing]{Size: 2 * maxTurns}),
	}
}

// update changes a turn's timing, if this node has it, and records it once nothing more can come.
func (t *turns) update(id uuid.UUID, change func(*timing)) (known bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	running, known := t.running.GetIfPresent(id)
	if !known {
		return false
	}
	if change(running); !running.ended.IsZero() && !running.asking {
		t.running.Invalidate(id)
		if latest, _ := t.running.GetIfPresent(running.trace); latest == running {
			t.running.Invalidate(running.trace)
		}
		t.record(running)
	}
	return true
}

func (t *turns) record(r *timing) {
	if r.asked == nil {
		return
	}
	model, region, size, total := r.asked.Model, r.asked.Region, sizeOf(r.answerBytes), r.first.Sub(r.began)
	t.duration.WithLabelValues(model, region, size).Observe(r.ended.Sub(r.began).Seconds())
	for part, took := range map[string]time.Duration{"total": total, "provider": r.provider, "tools": r.tools, "engine": max(0, total-r.provider-r.tools)} {
		t.firstFrame.WithLabelValues(model, region, size, part).Observe(took.Seconds())
	}
}

func (t *turns) started(e *eventstore.Event) {
	running := &timing{trace: e.Trace, began: e.At}
	t.running.Set(e.Stream, running)
	t.running.Set(e.Trace, running)
}

// framed takes the clock's time and not the event's, since a frame is sent only once it is committed.
func (t *turns) framed(e *eventstore.Event) {
	t.update(e.Stream, func(r *timing) { r.first = cmp.Or(r.first, time.Now()) })
}

func (t *turns) end(e *eventstore.Event, last *turn.Frame) {
	t.ended.WithLabelValues(last.State, cmp.Or(string(last.Code), ok)).Inc()
	if e.Type != turn.TypeCompleted && e.Version > 2 {
		t.partial.Inc()
	}
	ours := t.update(e.Stream, func(r *timing) { r.ended, r.first = time.Now(), cmp.Or(r.first, time.Now()) })
	if !ours && last.Code == turn.CodeInterrupted {
		t.orphaned.Inc()
	}
}

func (t *turns) reserved(terms *usage.Terms) {
	t.update(terms.Turn, func(r *timing) { r.asked, r.asking, r.early = terms, true, r.first.IsZero() })
}

func (t *turns) settled(c *usage.Called) {
	t.update(c.Turn, func(r *timing) {
		r.asking, r.answerBytes = false, r.answerBytes+c.AnswerBytes
		if r.early && c.AnswerBytes > 0 {
			r.provider += milliseconds(c.FirstTextMs)
		} else if r.early {
			r.provider += milliseconds(c.DurationMs)
		}
	})
}

func (t *turns) read(e *eventstore.Event, called *toolcall.Called) {
	t.update(e.Trace, func(r *timing) {
		if r.first.IsZero() {
			r.tools += milliseconds(called.Exchange.DurationMs)
		}
	})
}
