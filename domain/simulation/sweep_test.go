package simulation

import (
	"slices"
	"time"

	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/task"
	"github.com/countersign-engine/countersign/domain/turn"
	"github.com/countersign-engine/countersign/domain/usage"
)

// sweepAgain is when a deadline comes up once more, if nothing has cleared or moved it.
const sweepAgain = 3 * time.Second

// sweep stands in for commands/sweep. After the storm it sleeps until the next deadline, and ends when there is none.
func (w *world) sweep() {
	if n := w.anyNode(); w.now >= n.thaws {
		for _, s := range w.streams {
			if w.pending(s) && !s.due.After(n.clock()) {
				s.due = n.clock().Add(sweepAgain)
				n.attend(s)
			}
		}
	}
	if w.stormy() || len(w.agenda) > 0 {
		w.after(time.Second, w.sweep)
	} else if waiting := slices.DeleteFunc(slices.Clone(w.streams), func(s *stream) bool { return !w.pending(s) }); len(waiting) > 0 {
		next := slices.MinFunc(waiting, func(a, b *stream) int { return a.due.Compare(b.due) })
		w.after(max(time.Second, next.due.Sub(epoch)-w.now), w.sweep)
	}
}

// pending leaves out what the engine would ask after for ever.
func (w *world) pending(s *stream) bool {
	return !s.due.IsZero() && (w.stormy() || !w.needsOperator(s))
}

func (w *world) needsOperator(s *stream) bool {
	c, ok := s.states[s.version()].(command.Command)
	return ok && c.State == command.Unknown &&
		(c.Outcome.Type == command.TypeDisputed || w.tool(s.tool).Status == nil || !w.trustsAbsent && !s.landed())
}

func (n *node) attend(s *stream) {
	switch {
	case n.leased[s]:
	case s.kind == command.Kind:
		n.attendCommand(s)
	case s.kind == task.Kind:
		n.attendBoard()
	case s.kind == turn.Kind:
		n.addFrame(s, turn.Frame{Type: turn.TypeFailed, Code: turn.CodeInterrupted}, func(bool) {})
	case s.kind == usage.Kind && latest[usage.Attempt](s).Open != nil:
		n.settle(s, latest[usage.Attempt](s).Open.Orphaned())
	}
}
