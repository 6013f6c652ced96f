package projections

import (
	"context"
	_ "embed"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/eventstore"
)

var (
	//go:embed sql/rebuild_bound.sql
	boundSQL string
	//go:embed sql/rebuild_repair.sql
	repairSQL string
	//go:embed sql/rebuild_deadlines.sql
	repairDeadlinesSQL string
)

const (
	// chunkRows bounds how long a repair keeps the follower, and so every list, waiting.
	chunkRows = 4000
	// leaseGrace is longer than any lease that a heartbeat renews.
	leaseGrace = 15 * time.Second
)

var errLiveBehind = errors.New("the live tables have been set back, and have yet to catch up")

// table is a live table and its copy.
type table struct{ name, key string }

// tables has activity first, since the usage of commands is derived from it.
var tables = []table{
	{"activity", "trace, stream"},
	{deadlinesTable, "stream"},
	{"command_usage", "quarter, tenant, workspace, tool"},
	{"model_usage", "day, tenant, quarter, workspace, provider, model, currency"},
	{"progress", "board"},
}

const deadlinesTable = "deadlines"

// stage is a part of a rebuild that takes any number of short steps.
type stage struct {
	state contracts.RebuildState
	step  func(context.Context, pgx.Tx, *rebuild) error
}

// stages begin by emptying the copies, since a rebuild that failed leaves rows in them.
var stages = slices.Concat(
	eachTable(contracts.RebuildReplaying, table.empty),
	[]stage{{contracts.RebuildReplaying, replayAll}},
	eachTable(contracts.RebuildRepairing, table.repair),
	eachTable(contracts.RebuildCleaning, table.empty),
)

func eachTable(state contracts.RebuildState, step func(table, context.Context, pgx.Tx, *rebuild) error) (stages []stage) {
	for _, t := range tables {
		stages = append(stages, stage{state, func(ctx context.Context, tx pgx.Tx, r *rebuild) error { return step(t, ctx, tx, r) }})
	}
	return stages
}

func replayAll(ctx context.Context, tx pgx.Tx, r *rebuild) error {
	near, err := r.approach(ctx, tx)
	if near {
		r.reach(nil)
	}
	return err
}

// approach replays one batch into the copies, never past the live tables, and reports whether that was the last.
func (r *rebuild) approach(ctx context.Context, tx pgx.Tx) (near bool, err error) {
	live, err := eventstore.Reached(ctx, tx, Follower)
	if err == nil {
		err = r.replay(ctx, tx, live)
	}
	return r.Position >= live, err
}

func (r *rebuild) replay(ctx context.Context, tx pgx.Tx, upTo int64) error {
	if r.Position >= upTo {
		return nil
	}
	batch, err := eventstore.Envelopes(ctx, tx, r.Position, upTo)
	if err != nil || len(batch) == 0 {
		r.Position = upTo
		return err
	}
	r.Position = batch[len(batch)-1].Position
	_, err = copies.apply(ctx, tx, r.store, batch, 0)
	return err
}

// repair makes a chunk of the live table equal to its copy, while the follower waits with both at one position.
// From there the follower keeps that chunk right, so the chunks need not be repaired at the same position.
func (t table) repair(ctx context.Context, tx pgx.Tx, r *rebuild) error {
	if near, err := r.approach(ctx, tx); err != nil || !near {
		return err
	}
	live, err := eventstore.Halt(ctx, tx, Follower)
	if err == nil {
		err = r.replay(ctx, tx, live)
	}
	switch {
	case err != nil || r.Position < live:
		return err
	case r.Position > live:
		return errLiveBehind
	case strings.HasSuffix(t.name, "_usage"):
		// A position that is too high, in a chunk yet to come, would keep the follower from counting in this one.
		if _, err := tx.Exec(ctx, "update countersign."+t.name+" set position = 0 where position > $1", live); err != nil {
			return err
		}
	}
	return t.repairChunk(ctx, tx, r)
}

func (t table) repairChunk(ctx context.Context, tx pgx.Tx, r *rebuild) error {
	c, err := t.chunkAfter(ctx, tx, r.After, liveTables)
	if err != nil {
		return err
	}
	sql, args := repairSQL, []any{pgx.QueryExecModeDescribeExec, c.after, c.upTo}
	if t.name == deadlinesTable {
		sql, args = repairDeadlinesSQL, append(args, time.Now().Add(leaseGrace), r.Boards)
	}
	var n repairs
	err = tx.QueryRow(ctx, c.fill(sql), args...).Scan(&n.Compared, &n.Missing, &n.Extra, &n.Wrong, &n.Boards)
	r.repairs = repairs{r.Compared + n.Compared, r.Missing + n.Missing, r.Extra + n.Extra, r.Wrong + n.Wrong, r.Boards + n.Boards}
	r.reach(c.upTo)
	return err
}

// empty deletes a chunk of the copy, since a node's role may not truncate.
func (t table) empty(ctx context.Context, tx pgx.Tx, r *rebuild) error {
	c, err := t.chunkAfter(ctx, tx, r.After, copiedTables)
	if err == nil {
		_, err = tx.Exec(ctx, c.fill("delete from {copy} where {chunk}"), pgx.QueryExecModeDescribeExec, c.after, c.upTo)
	}
	r.reach(c.upTo)
	return err
}

// chunk is the rows of a table between two keys, which are JSON objects. A nil key is the table's end.
type chunk struct {
	table
	// live begins the name of the table that is compared with the copy.
	live        string
	after, upTo []byte
}

func (t table) chunkAfter(ctx context.Context, tx pgx.Tx, after []byte, live string) (chunk, error) {
	c := chunk{table: t, live: live, after: after}
	// The copies have no statistics, and a plan that sorts would read all that is left for each chunk.
	_, err := tx.Exec(ctx, "set local enable_sort = off")
	if err == nil {
		err = tx.QueryRow(ctx, c.fill(boundSQL), pgx.QueryExecModeDescribeExec, after, chunkRows-1).Scan(&c.upTo)
	}
	if errors.Is(err, pgx.ErrNoRows) {
		return c, nil
	}
	return c, err
}

// fill completes a statement whose $1 and $2 are the chunk's keys.
func (c chunk) fill(sql string) string {
	side := func(operator, parameter string, key []byte) string {
		if key == nil {
			return parameter + "::jsonb is null"
		}
		return "(" + c.key + ") " + operator + " (select " + c.key + " from jsonb_populate_record(null::" + liveTables + c.name + ", " + parameter + "))"
	}
	after := side(">", "$1", c.after)
	return strings.NewReplacer(
		"{live}", c.live+c.name, "{copy}", copiedTables+c.name, "{key}", c.key, "{after}", after, "{chunk}", after+" and "+side("<=", "$2", c.upTo),
	).Replace(sql)
}
