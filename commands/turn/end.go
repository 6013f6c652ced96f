package turn

import (
	"context"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/domain/model"
	"github.com/countersign-engine/countersign/domain/turn"
	"github.com/countersign-engine/countersign/domain/visit"
	"github.com/countersign-engine/countersign/domain/wording"
)

// End cancels a turn whose user's access has ended, on whichever node it runs. The caller has authorised that.
func (s *Service) End(ctx context.Context, id uuid.UUID) error {
	return s.interrupt(ctx, id, haltAccessEnded, anyTurn)
}

// CloseVisit closes an ended visit's streams, and cancels the turns that it has running.
func (s *Service) CloseVisit(ctx context.Context, tenant string, ended *visit.Ended) error {
	s.Moved(ended.ID)
	s.Signals.Move(ended.ID)
	running, err := s.Views.RunningBy(ctx, tenant, ended.By)
	for i := 0; i < len(running) && err == nil; i++ {
		err = s.interrupt(ctx, running[i], haltAccessEnded, func(t turn.Turn) bool { return t.Start.Visit == ended.ID })
	}
	return err
}

func (s *Service) interrupt(ctx context.Context, id uuid.UUID, h halt, applies func(turn.Turn) bool) error {
	return s.Journal.Do(ctx, func(u *journal.Unit) error {
		e, err := s.turns.Load(ctx, u, id)
		if err == nil && e.State.State == turn.Running && applies(e.State) {
			_, err = s.cutShort(ctx, u, e, h.ending, h.code)
		}
		return err
	})
}

func anyTurn(turn.Turn) bool { return true }

// cutShort ends a turn from outside its run, and keeps its text. One that has answered counts as completed.
func (s *Service) cutShort(ctx context.Context, u *journal.Unit, e entry, ending string, code turn.Code) (entry, error) {
	if e.State.State != turn.Running {
		return e, nil
	}
	last := lastFrame(ending, code, model.Usage{}, s.voiceOf(ctx, u, e.State))
	if answer := e.State.Answer; answer != nil {
		last = lastFrame(turn.TypeCompleted, "", answer.Usage, wording.Voice{})
	}
	e, err := s.add(ctx, u, e, last)
	u.Then(func() {
		s.Wanted(e.Stream)
		s.Moved(e.Stream)
		s.Signals.Want(e.Stream)
		s.Signals.Move(e.Stream)
	})
	return e, err
}

// voiceOf falls back to the engine's own words, so that a turn can be ended whatever has become of its agent.
func (s *Service) voiceOf(ctx context.Context, u *journal.Unit, t turn.Turn) wording.Voice {
	c, _ := s.Conversations.Load(ctx, u, t.Start.Conversation) // The unit keeps any fault.
	if inForce, _, err := s.Gate.Catalog(ctx, u); err == nil {
		if agent, ok := inForce.Agent(t.Tenant, t.Start.Agent); ok {
			return agent.Voice(c.State.Language)
		}
	}
	return wording.Voice{Language: c.State.Language}
}
