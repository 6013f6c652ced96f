package custody

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/custody"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/task"
	"github.com/countersign-engine/countersign/domain/turn"
	"github.com/countersign-engine/countersign/eventstore"
)

const (
	// Each batch makes every node drop its caches, so they are kept apart: by busyPause while there is a
	// backlog, and otherwise by a round, which is a tenth of the term, up to idlePause.
	busyPause = time.Second
	idlePause = time.Minute
	// orphanAge is far longer than an append can take after its blob was stored.
	orphanAge = time.Hour
)

// Retain blanks content that is past its tenant's term, until ctx ends. It outlasts errors, and logs the first of a run.
func (s *Service) Retain(ctx context.Context) {
	ticker := time.NewTicker(busyPause)
	defer ticker.Stop()
	var orphansDropped time.Time
	for looked, failing := map[string]time.Time{}, false; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		err := s.retainAll(ctx, looked)
		if time.Since(orphansDropped) > idlePause {
			orphansDropped = time.Now()
			err = errors.Join(err, s.Journal.Store.DropOrphans(ctx, orphansDropped.Add(-orphanAge)))
		}
		if err != nil && !failing && ctx.Err() == nil {
			s.Logger.Warn("retention is held up", "error", err)
		}
		failing = err != nil
	}
}

// retainAll gives one batch to each tenant whose turn it is. looked has the last round in which each had nothing waiting.
// Rounds go by the clock, so all tenants' batches come together, and the first node leaves nothing for the others.
func (s *Service) retainAll(ctx context.Context, looked map[string]time.Time) error {
	inForce, err := s.Gate.InForce(ctx)
	if err != nil {
		return err
	}
	for _, tenant := range inForce.Retaining() {
		pause := min(tenant.Retention/10, idlePause)
		if round := time.Now().UTC().Truncate(pause); !round.Equal(looked[tenant.Name]) {
			more, failure := s.retain(ctx, tenant, round, round.Add(pause))
			if err = errors.Join(err, failure); !more {
				looked[tenant.Name] = round
			}
		}
	}
	return err
}

func (s *Service) retain(ctx context.Context, tenant *catalog.Tenant, round, next time.Time) (more bool, err error) {
	var suspended bool
	err = s.Journal.Do(ctx, func(u *journal.Unit) (err error) {
		suspended, err = s.HoldsTenant(ctx, u, tenant.Name)
		return err
	})
	if err != nil || suspended {
		return false, err
	}
	term := eventstore.Term{Tenant: tenant.Name, Kinds: custody.Perishable, Before: round.Add(-tenant.Retention)}
	batch, more, err := s.Journal.Store.TakeOverdue(ctx, term, time.Now().UTC(), next)
	if err != nil || len(batch) == 0 {
		return more, err
	}
	epoch := s.Journal.Store.Epoch()
	if batch, err = s.unneeded(ctx, tenant.Name, batch); err != nil {
		return more, err
	}
	return more, s.Journal.Do(ctx, func(u *journal.Unit) error {
		inForce, _, err := s.Gate.Catalog(ctx, u)
		if err != nil || inForce.Tenant(tenant.Name).Retention != tenant.Retention || !u.Epoch().Continues(epoch) {
			return err
		}
		held, err := s.loadHolds(ctx, u, tenant.Name)
		free := slices.DeleteFunc(slices.Clone(batch), func(o eventstore.Overdue) bool { return held.State.Covering(o.Subject) != nil })
		if err == nil && len(free) > 0 {
			u.Change(eventstore.Blank(free))
			u.Note(event.Origin{Tenant: tenant.Name, Trace: uuid.Must(uuid.NewV7())}, &custody.Blanked{Before: term.Before, Streams: len(free)})
		}
		return err
	})
}

// unneeded leaves out unfinished commands with their comments, unsettled boards with their commands, and all about somebody
// whose turn is running. The answer holds without a lock: nothing that has ended is ever sent or run again, and
// what begins later brings content of its own.
func (s *Service) unneeded(ctx context.Context, tenant string, batch []eventstore.Overdue) ([]eventstore.Overdue, error) {
	subjects, boards, boardOf := map[uuid.UUID]bool{}, map[uuid.UUID]bool{}, map[uuid.UUID]uuid.UUID{}
	for _, overdue := range batch {
		subjects[overdue.Subject] = true
		if board := boardBehind(overdue); board != uuid.Nil {
			boards[board], boardOf[overdue.Stream] = true, board
		}
	}
	unfinished, err := s.Views.Unfinished(ctx, tenant, slices.Collect(maps.Keys(subjects))...)
	if err != nil {
		return nil, err
	}
	unsettled, err := s.Tasks.Unsettled(ctx, slices.Collect(maps.Keys(boards)))
	needed := map[uuid.UUID]bool{}
	for _, board := range unsettled {
		needed[board] = true
	}
	for _, open := range unfinished {
		if needed[open.Stream] = true; open.State == string(turn.Running) {
			needed[open.Subject] = true
		}
	}
	return slices.DeleteFunc(batch, func(o eventstore.Overdue) bool {
		return needed[o.Stream] || needed[o.Subject] || needed[boardOf[o.Stream]] || needed[commandBehind(o)]
	}), err
}

// commandBehind returns the command whose comment a stream is, or else uuid.Nil.
func commandBehind(overdue eventstore.Overdue) uuid.UUID {
	first, _ := command.CommentEvents.Decode(event.Name{Type: overdue.Type, Schema: overdue.Schema}, overdue.Meta, nil) // Any other kind is unknown to it.
	if comment, ok := first.(*command.Comment); ok {
		return comment.Command
	}
	return uuid.Nil
}

// boardBehind returns the board that a stream is, or that prepared it, or else uuid.Nil.
func boardBehind(overdue eventstore.Overdue) uuid.UUID {
	if strings.HasPrefix(overdue.Type, task.Kind+".") {
		return overdue.Stream
	}
	first, _ := command.Events.Decode(event.Name{Type: overdue.Type, Schema: overdue.Schema}, overdue.Meta, nil) // Any other kind is unknown to it.
	if prepared, ok := first.(*command.Preparation); ok {
		return prepared.Board
	}
	return uuid.Nil
}
