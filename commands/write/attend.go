package write

import (
	"context"
	"time"

	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/limit"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/toolcall"
	"github.com/countersign-engine/countersign/projections"
)

// lookForStatusEvery is how often a command in doubt checks whether the catalog has gained a status tool for it.
const lookForStatusEvery = 30 * time.Second

// Attend keeps a command moving once its deadline has passed: it ends what has lapsed, starts or offers again what
// no worker has taken, and asks after what is in doubt.
func (s *Service) Attend(ctx context.Context, due projections.Deadline) error {
	var (
		id      = due.Stream
		c       command.Command
		inForce *catalog.Catalog
	)
	err := s.Journal.Do(ctx, func(u *journal.Unit) (err error) {
		c, err = s.apply(ctx, u, id)
		if err == nil && c.AwaitsStatus() {
			inForce, _, err = s.Gate.Catalog(ctx, u)
		}
		return err
	})
	switch {
	case err != nil:
		return err
	case c.State == command.Confirmed:
		// The broker may be why it is waiting, so this node comes first.
		if !s.worker.Take(ctx, hintOf(c)) {
			s.worker.offer(ctx, c)
		}
	case c.AwaitsStatus():
		return s.Views.Postpone(ctx, id, s.inquire(c, inForce))
	}
	return nil
}

// inquire queues a status call if one is due, and returns when to come back.
func (s *Service) inquire(c command.Command, inForce *catalog.Catalog) time.Time {
	tool, ok := inForce.Tool(c.Tenant, c.Preparation.Tool)
	if !ok || tool.Status == nil {
		return time.Now().Add(lookForStatusEvery)
	}
	if first := c.Outcome.Due.Add(tool.Status.Every); time.Now().Before(first) {
		return first
	}
	s.worker.crew.queue(limit.Questions(tool), c.ID, func() { s.settle(s.worker.crew.open, c, inForce) })
	return time.Now().Add(tool.Status.Every)
}

func (s *Service) settle(ctx context.Context, c command.Command, inForce *catalog.Catalog) {
	request := requestFor(c, inForce)
	intent := command.Settle{Tool: request.Tool, Asked: time.Now()}
	intent.Report = s.Asker.Ask(ctx, request)
	if intent.Outcome = toolcall.JudgeStatus(request, intent.Report); intent.Outcome.Verdict == toolcall.Unclear {
		return
	}
	if _, err := s.update(ctx, c.ID, intent); err != nil && ctx.Err() == nil {
		s.Logger.Warn("a status answer could not be recorded", "commandId", c.ID, "error", err)
	}
}
