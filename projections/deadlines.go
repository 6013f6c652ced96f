package projections

import (
	"context"
	_ "embed"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/countersign-engine/countersign/eventstore"
)

//go:embed sql/take_due.sql
var takeDueSQL string

// Deadline is an aggregate that needs attention. It is a hint: the aggregate may have moved on.
type Deadline struct {
	Stream uuid.UUID
	Kind   string
	// Again is when it comes up once more.
	Again time.Time
}

// TakeDue returns up to limit deadlines that have passed, and puts them off so that other nodes leave them alone.
func (v *Views) TakeDue(ctx context.Context, now, again time.Time, limit int) ([]Deadline, error) {
	if err := v.hastenRestored(ctx, now); err != nil {
		return nil, err
	}
	return query(ctx, v, pgx.RowToStructByPos[Deadline], takeDueSQL, now, again, limit)
}

// hastenRestored makes due the commands that were open at a restore, so that their doubt is shown and asked
// after even if no request comes.
func (v *Views) hastenRestored(ctx context.Context, now time.Time) error {
	epoch := v.store.Epoch()
	if epoch.After == 0 || epoch.Continues(v.hastened.Load()) {
		return nil
	}
	open, err := v.OpenCommands(ctx, epoch.After)
	if err == nil {
		err = v.setDue(ctx, now, open...)
	}
	if err == nil {
		v.hastened.Store(epoch)
	}
	return err
}

// Postpone moves a deadline, unless it has been cleared.
func (v *Views) Postpone(ctx context.Context, stream uuid.UUID, until time.Time) error {
	return v.setDue(ctx, until, stream)
}

func (v *Views) setDue(ctx context.Context, due time.Time, streams ...uuid.UUID) error {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	_, err := v.store.Pool().Exec(ctx, "update countersign.deadlines set due = $2 where stream = any($1)", streams, due)
	return eventstore.Unavailable(err)
}

// Clear removes a deadline that has been attended to, unless it has been set again since it was taken.
func (v *Views) Clear(ctx context.Context, taken Deadline) error {
	_, err := query(ctx, v, pgx.RowTo[uuid.UUID],
		"delete from countersign.deadlines where stream = $1 and due = $2 returning stream", taken.Stream, taken.Again)
	return err
}

// Lease is a running turn whose deadline has been put off.
type Lease struct {
	Turn uuid.UUID
	// Watched is when it was last read or polled through another node, or nil.
	Watched *time.Time
}

// Renew puts off the deadlines of running turns. It leaves out a turn that has ended or has only just begun, and
// one that the follower is busy with, since waiting for that could deadlock.
func (v *Views) Renew(ctx context.Context, turns []uuid.UUID, until time.Time) ([]Lease, error) {
	return query(ctx, v, pgx.RowToStructByPos[Lease], `
		update countersign.deadlines set due = $2 where stream = any(array(`+unlockedSQL+`)) returning stream, watched`, turns, until)
}

// Watch notes that somebody is following these turns.
func (v *Views) Watch(ctx context.Context, turns []uuid.UUID, now time.Time) error {
	_, err := query(ctx, v, pgx.RowTo[uuid.UUID], `
		update countersign.deadlines set watched = $2 where stream = any(array(`+unlockedSQL+`)) returning stream`, turns, now)
	return err
}

const unlockedSQL = "select stream from countersign.deadlines where stream = any($1) for update skip locked"
