package write

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/command"
)

// pollEvery stands behind wake-ups, which the broker may lose.
const pollEvery = 500 * time.Millisecond

// news carries a command that has concluded on this node, or nil if it may have concluded on another.
type news chan *command.Command

// Wake makes whoever waits for the command look at it again.
func (s *Service) Wake(id uuid.UUID) { s.waiters.Tell(id, nil) }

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
