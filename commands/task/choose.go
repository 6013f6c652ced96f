package task

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/snapshot"
	"github.com/countersign-engine/countersign/domain/task"
	"github.com/countersign-engine/countersign/domain/wording"
)

// Resolve finds the candidate that a tap means, and returns the choice that it would be. It changes nothing.
func (s *Service) Resolve(ctx context.Context, u *journal.Unit, attempt *access.Attempt, scene Scene, tap contracts.Interaction) (*task.Chosen, error) {
	if err := cmp.Or(problem.Required("resultRef", tap.ResultRef), problem.Required("candidateId", tap.CandidateID)); err != nil {
		return nil, err
	}
	if err := scene.Authority.Authorize(attempt.Principal, command.ToWrite); err != nil {
		return nil, err
	}
	ref, _ := uuid.Parse(tap.ResultRef) // Text that is no id names no snapshot.
	shown, err := s.reachSnapshot(ctx, u, attempt, ref)
	if err == nil && shown.Conversation != scene.Conversation.Stream {
		err = attempt.Deny(u, shown.Origin)
	}
	if err != nil {
		return nil, err
	}
	candidate, err := shown.Pick(tap.CandidateID, tap.ResultVersion, scene.Board.Task(shown.Task).Result, u.Now)
	if errors.Is(err, snapshot.ErrNoSuchCandidate) {
		return nil, contracts.InvalidArgument("candidateId", err.Error())
	}
	if err != nil {
		return nil, err
	}
	caller := scene.Caller
	chosen := &task.Chosen{
		Task: shown.Task, Agent: scene.Agent.Name, Conversation: shown.Conversation, Result: ref, Channel: caller.Channel,
		Language: scene.Voice().Language, Trace: caller.Trace, Visit: caller.Visit, By: caller.Actor,
		Content: task.Choice{Person: caller.Person, Attributes: caller.Attributes, Candidate: candidate, Words: caller.Words},
	}
	_, _, err = scene.Board.Choose(chosen, scene.Commands)
	return chosen, err
}

// Choose acts on a user's explicit choice: it gives up any earlier one, runs the hold, and prepares the command
// that completes the task. It waits for the hold, and says what came of it all.
func (s *Service) Choose(ctx context.Context, caller access.Caller, id uuid.UUID, tap contracts.Interaction, wait time.Duration) (*Account, error) {
	var name string
	scene, err := s.act(ctx, caller, "choose", id, func(u *journal.Unit, attempt *access.Attempt, scene Scene) error {
		chosen, err := s.Resolve(ctx, u, attempt, scene, tap)
		if err != nil {
			return err
		}
		name = chosen.Task
		desk := s.desk(u, scene)
		events, reject, err := scene.Board.Choose(chosen, scene.Commands)
		if err == nil && reject != uuid.Nil {
			_, err = desk.Current(ctx, reject, command.Reject{Reason: "Another candidate was chosen.", Channel: "task", By: caller.Principal})
		}
		if err != nil {
			return err
		}
		return s.record(ctx, desk, caller.Origin(), events...)
	})
	if err == nil {
		scene, err = s.awaitHold(ctx, scene, name, time.Now().Add(wait))
	}
	if err != nil {
		return nil, err
	}
	return s.accountForChoice(ctx, scene, name), nil
}

// awaitHold returns the scene once the named task's choice waits for no command, or as it stands at the end.
func (s *Service) awaitHold(ctx context.Context, scene Scene, name string, end time.Time) (Scene, error) {
	for scene.awaited(name) != uuid.Nil && time.Now().Before(end) {
		awaited, err := s.Writes.Await(ctx, scene.awaited(name), time.Until(end))
		if err == nil {
			scene, err = s.Look(ctx, scene.Caller, scene.Conversation.Stream)
		}
		if err != nil || awaited.State.Running() {
			return scene, err
		}
	}
	return scene, nil
}

// awaited returns a running command that the named task's choice is waiting for, or uuid.Nil.
func (s Scene) awaited(name string) uuid.UUID {
	t := s.Board.Task(name)
	if t.State != task.Holding {
		return uuid.Nil
	}
	ids := []uuid.UUID{t.Hold}
	for _, l := range s.Board.Loose {
		ids = append(ids, l.Hold, l.Release)
	}
	for _, id := range ids {
		if s.Commands.State(id).Running() {
			return id
		}
	}
	return uuid.Nil
}

// accountForChoice offers fresh candidates if the live system has overruled the snapshot.
func (s *Service) accountForChoice(ctx context.Context, scene Scene, name string) *Account {
	a, t := NewAccount(scene), scene.Board.Task(name)
	if t.Choice == nil {
		// The choice has ended, and another request has searched since.
		a.Say(wording.ListChanged)
		a.Offer()
		return a
	}
	a.Outcome(t)
	if t.Setback == task.HoldFailed && !scene.Board.IsPaused(t) {
		s.OfferAfresh(ctx, a)
	}
	return a
}

// OfferAfresh searches again, and adds the new candidates to the account, or else that the search failed.
func (s *Service) OfferAfresh(ctx context.Context, a *Account) {
	scene, err := s.SearchAgain(ctx, a.Scene)
	if err != nil {
		a.Say(wording.LookupFailed)
		return
	}
	a.Scene = scene
	a.Offer()
}

// ChooseDirectly is Choose for a backend that runs its own model loop.
func (s *Service) ChooseDirectly(ctx context.Context, caller access.Caller, id uuid.UUID, tap contracts.Interaction, wait time.Duration) (contracts.ChoiceResult, error) {
	a, err := s.Choose(ctx, caller, id, tap, wait)
	if err != nil {
		return contracts.ChoiceResult{}, err
	}
	return contracts.ChoiceResult{SemanticResult: a.Result(), Commands: a.CommandViews(), TraceID: event.TraceText(caller.Trace)}, nil
}
