package projections

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/eventstore"
)

const (
	// rebuildPoll is how often a node looks for a rebuild that another began, or left.
	rebuildPoll = time.Second
	// maxSetbacks is how many steps in a row may fail before a rebuild is given up.
	maxSetbacks = 5
	isRunning   = "state not in ('DONE', 'FAILED')"
)

// rebuild is the row that a step starts from, and commits with its work. So any node can take the next step.
type rebuild struct {
	Stage    int
	After    []byte
	Position int64
	repairs
	store *eventstore.Store
}

// repairs counts rows.
type repairs struct{ Compared, Missing, Extra, Wrong, Boards int64 }

// StartRebuild begins a rebuild unless one is running, and returns its progress.
func (v *Views) StartRebuild(ctx context.Context) (contracts.Rebuild, error) {
	latest, err := v.Rebuild(ctx)
	if err != nil || latest.State.Running() {
		return latest, err
	}
	err = v.store.Step(ctx, func(ctx context.Context, tx pgx.Tx) error {
		_, err := tx.Exec(ctx, "delete from countersign.rebuild where not ("+isRunning+"); insert into countersign.rebuild default values on conflict do nothing")
		return err
	})
	if err != nil {
		return latest, err
	}
	defer v.wakeRebuild()
	return v.Rebuild(ctx)
}

func (v *Views) wakeRebuild() {
	select {
	case v.rebuildBegun <- struct{}{}:
	default:
	}
}

// Rebuild returns the progress of the latest rebuild.
func (v *Views) Rebuild(ctx context.Context) (contracts.Rebuild, error) {
	found, err := query(ctx, v, pgx.RowToStructByPos[contracts.Rebuild], `
		select state, started_at, position, (select coalesce(max(position), 0) from countersign.events), compared, missing, extra, wrong
		from countersign.rebuild`)
	if err != nil || len(found) == 0 {
		return contracts.Rebuild{State: contracts.RebuildNone}, err
	}
	found[0].StartedAt = found[0].StartedAt.UTC()
	return found[0], nil
}

// Rebuilder returns the task that takes the steps of any rebuild, until its context ends.
func (v *Views) Rebuilder(logger *slog.Logger) func(context.Context) {
	return func(ctx context.Context) {
		for setbacks := 0; ctx.Err() == nil; {
			stepped, err := v.stepRebuild(ctx)
			if err == nil {
				setbacks = 0
			} else if stepped && ctx.Err() == nil {
				logger.Warn("a step of the rebuild failed", "error", err)
				if setbacks++; setbacks >= maxSetbacks && v.abandonRebuild(ctx) == nil {
					setbacks = 0
				}
			}
			if err != nil || !stepped {
				v.awaitRebuild(ctx)
			}
		}
	}
}

func (v *Views) awaitRebuild(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-v.rebuildBegun:
	case <-time.After(rebuildPoll):
	}
}

func (v *Views) abandonRebuild(ctx context.Context) error {
	_, err := query(ctx, v, pgx.RowTo[string], "update countersign.rebuild set state = 'FAILED' where "+isRunning+" returning state")
	return err
}

// stepRebuild reports whether it found a step to take, even if that then failed.
func (v *Views) stepRebuild(ctx context.Context) (stepped bool, err error) {
	if latest, err := v.Rebuild(ctx); err != nil || !latest.State.Running() {
		return false, err
	}
	err = v.store.Step(ctx, func(ctx context.Context, tx pgx.Tx) error {
		r, err := takeRebuild(ctx, tx)
		if stepped = err == nil; stepped {
			r.store = v.store
			err = stages[r.Stage].step(ctx, tx, r)
		}
		if err != nil {
			return err
		}
		return r.save(ctx, tx)
	})
	if errors.Is(err, pgx.ErrNoRows) || errors.Is(err, errLiveBehind) {
		return false, nil
	}
	return stepped, eventstore.Unavailable(err)
}

// takeRebuild fails with pgx.ErrNoRows if none is running, or another node is at it. It goes back to the start if
// the copies have been lost, since repairing from them would empty the live tables.
func takeRebuild(ctx context.Context, tx pgx.Tx) (*rebuild, error) {
	rows, _ := tx.Query(ctx, `
		select stage, after, position, compared, missing, extra, wrong, boards from countersign.rebuild where `+isRunning+" for update skip locked")
	r, err := pgx.CollectOneRow(rows, pgx.RowToAddrOfStructByPos[rebuild])
	if err != nil {
		return nil, err
	}
	marked, err := tx.Exec(ctx, "insert into countersign.rebuilt_intact default values on conflict do nothing")
	if marked.RowsAffected() > 0 {
		r.Stage, r.After, r.Position, r.Compared = 0, nil, 0, 0
	}
	return r, err
}

// reach records the last key that the stage has dealt with. nil ends the stage.
func (r *rebuild) reach(key []byte) {
	if r.After = key; key == nil {
		r.Stage++
	}
}

func (r *rebuild) save(ctx context.Context, tx pgx.Tx) error {
	state := contracts.RebuildDone
	if r.Stage < len(stages) {
		state = stages[r.Stage].state
	}
	_, err := tx.Exec(ctx, `
		update countersign.rebuild set (state, stage, after, position, compared, missing, extra, wrong, boards) = ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
		state, r.Stage, r.After, r.Position, r.Compared, r.Missing, r.Extra, r.Wrong, r.Boards)
	return err
}
