package reapply

import (
	"context"
	"sync/atomic"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/write"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/event"
)

const (
	flushEvery = 10_000
	atOnce     = 64
)

// commands gathers each command's facts until it has ended, so that none is ever in the log as open.
type commands struct {
	journal    *journal.Journal
	repository *journal.Repository[command.Command]
	gathered   map[uuid.UUID]history
	taken      int
	recovered  atomic.Int64
}

// history is consecutive events of one command.
type history struct {
	events []lostEvent
	open   bool
}

func newCommands(j *journal.Journal) *commands {
	return &commands{journal: j, repository: write.NewRepository(j), gathered: map[uuid.UUID]history{}}
}

func (c *commands) take(ctx context.Context, lost lostEvent) error {
	h := c.gathered[lost.Stream]
	if n := len(h.events); n > 0 && h.events[n-1].Version != lost.Version-1 {
		return nil
	}
	if headed, ok := lost.event.(interface{ Head() *event.Header }); ok && headed.Head().State != "" {
		h.open = command.State(headed.Head().State).Open()
	}
	h.events = append(h.events, lost)
	c.gathered[lost.Stream] = h
	if c.taken++; c.taken%flushEvery > 0 {
		return nil
	}
	return c.flush(ctx, false)
}

func (c *commands) flush(ctx context.Context, evenOpen bool) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for id, h := range c.gathered {
		if evenOpen || !h.open {
			delete(c.gathered, id)
			group.Go(func() error {
				return c.journal.Do(ctx, func(u *journal.Unit) error { return c.recover(ctx, u, id, h.events) })
			})
		}
	}
	return group.Wait()
}

// recover leaves alone a command that the backup shows as open. That one is put in doubt, and its status tool
// can then give the result that no fact holds.
func (c *commands) recover(ctx context.Context, u *journal.Unit, id uuid.UUID, events []lostEvent) error {
	e, err := c.repository.Load(ctx, u, id)
	before := e.State
	if err != nil || !continues(e, events[0]) {
		return err
	}
	for _, lost := range events {
		if lost.Version == e.Version+1 {
			e = c.repository.Recover(u, e, lost.Envelope)
		}
	}
	after := c.repository.Append(u, e, e.State.Origin, command.Restore(e.State, u.Now, 0)...)
	write.MoveExclusions(u, before, after)
	if before.State == command.None {
		u.Then(func() { c.recovered.Add(1) })
	}
	return nil
}

// continues reports whether the facts belong after what the log has. A success takes them with or without its
// content, so that one which has been undone cannot be undone again.
func continues(e journal.Entry[command.Command], first lostEvent) bool {
	switch c := e.State; c.State {
	case command.None:
		return e.Version == 0 && first.Version == 1 && first.Type == command.TypePrepared
	case command.Succeeded:
		return true
	default:
		return c.Erased() && c.Outcome != nil && c.Outcome.Code != command.CodeRestored && c.Outcome.Source != command.ByOperator
	}
}
