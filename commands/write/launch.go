package write

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/limit"
	"github.com/countersign-engine/countersign/commands/sabotage"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/eventstore"
)

// launch saves a commit: while this node has a free worker, the claim goes in the confirmation's own commit.
type launch struct {
	crew *crew
	job
	// handOver is set once a claim is on its way to being committed.
	handOver handOver
}

// claiming returns the intents, followed by a claim if a worker is free and the tool has no check to come first.
// A nil launch leaves the command to the queue.
func (l *launch) claiming(authority identity.Authority, tool *catalog.Tool, intents ...command.Intent) []command.Intent {
	if l == nil || tool.Check != nil {
		return intents
	}
	if l.leave == nil {
		if l.leave = l.crew.reserve(limit.Calls(tool)); l.leave == nil {
			return intents
		}
		l.claim = uuid.New()
	}
	l.catalog = authority.Catalog
	return append(intents, command.Take{ClaimID: l.claim, Authority: authority})
}

// crowded refuses one more write for a tool whose queue on this node is full. It would only wait until it was too late.
func (l *launch) crowded(tool *catalog.Tool) error {
	if l != nil && l.leave == nil && l.crew.limiter.Crowded(limit.Calls(tool)) {
		return limit.ErrBusy
	}
	return nil
}

type decision func(*journal.Unit, identity.Authority, *launch) (command.Command, error)

// run commits a decision that may confirm a command, sets the command going, and waits for its outcome.
func (s *Service) run(ctx context.Context, attempt *access.Attempt, id uuid.UUID, wait time.Duration, decide decision) (command.Command, error) {
	var outcome news
	defer func() {
		if outcome != nil {
			s.waiters.Forget(id, outcome)
		}
	}()
	start := launch{crew: s.worker.crew}
	err := s.Gate.Act(ctx, attempt, func(u *journal.Unit, authority identity.Authority) (err error) {
		start.command, err = decide(u, authority, &start)
		if outcome == nil && start.command.State.Running() {
			// Watching begins before the commit, or a quick outcome could be missed.
			outcome = s.waiters.Watch(id)
		}
		if start.handOver == nil && start.command.ClaimedAs(start.claim) {
			start.handOver = s.worker.announce(start.claim)
		}
		return err
	})
	if start.command.State.Running() {
		sabotage.At(sabotage.AfterConfirm)
	}
	s.worker.start(ctx, start.job, start.handOver, err)
	if err != nil {
		return command.Command{}, err
	}
	return s.await(ctx, start.command, outcome, wait), nil
}

// start follows up a decision that ended with err. It takes over the job's place in its lane, if it has one.
func (w *Worker) start(ctx context.Context, j job, h handOver, err error) {
	claimed := j.command.ClaimedAs(j.claim)
	if claimed && err == nil {
		w.pass(h, j)
		return
	}
	w.withhold(h, j.claim)
	switch {
	case claimed && errors.Is(err, eventstore.ErrUnavailable):
		go w.abandon(j)
		return
	case j.leave != nil:
		j.leave()
	}
	if err == nil && j.command.State == command.Confirmed {
		w.offer(ctx, j.command)
	}
}
