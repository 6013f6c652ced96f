package write

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/command"
)

// pollEvery stands behind wake-ups, which the broker may lose.
const pollEvery = 500 * time.Millisecond

// news carries a command that has concluded on this node, or nil if it may have concluded on another.
type news chan *command.Command

// waiters are the requests that wait for an outcome, by command.
type waiters struct {
	mu      sync.Mutex
	waiting map[uuid.UUID][]news
}

func (w *waiters) watch(id uuid.UUID) news {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.waiting == nil {
		w.waiting = map[uuid.UUID][]news{}
	}
	n := make(news, 1)
	w.waiting[id] = append(w.waiting[id], n)
	return n
}

func (w *waiters) forget(id uuid.UUID, n news) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.waiting[id] = slices.DeleteFunc(w.waiting[id], func(other news) bool { return other == n }); len(w.waiting[id]) == 0 {
		delete(w.waiting, id)
	}
}

// tell reports whether anybody was waiting.
func (w *waiters) tell(id uuid.UUID, c *command.Command) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, n := range w.waiting[id] {
		select {
		case n <- c:
		default:
		}
	}
	return len(w.waiting[id]) > 0
}

// Wake makes whoever waits for the command look at it again.
func (s *Service) Wake(id uuid.UUID) { s.waiters.tell(id, nil) }

// await returns the command once it has an outcome, or as it stands when the wait is over.
func (s *Service) await(ctx context.Context, c command.Command, n news, wait time.Duration) command.Command {
	if !c.State.Running() {
		return c
	}
	end := time.Now().Add(wait)
	timer := time.NewTimer(min(wait, pollEvery))
	defer timer.Stop()
	for waiting := wait > 0; waiting && c.State.Running(); timer.Reset(min(time.Until(end), pollEvery)) {
		select {
		case concluded := <-n:
			if concluded != nil {
				return *concluded
			}
		case <-timer.C:
			waiting = time.Now().Before(end)
		case <-s.worker.crew.drained:
			waiting = false
		case <-ctx.Done():
			return c
		}
		if latest, err := s.update(ctx, c.ID); err == nil && latest.State != command.None {
			c = latest
		}
	}
	return c
}
