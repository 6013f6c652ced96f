package projections

import (
	"context"
	_ "embed"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/usage"
	"github.com/countersign-engine/countersign/eventstore"
)

var (
	//go:embed sql/apply_model_usage.sql
	applyModelUsageSQL string
	//go:embed sql/apply_command_usage.sql
	applyCommandUsageSQL string
)

const quarter = 15 * time.Minute

// meteredUpTo returns the position up to which usage has been counted.
func meteredUpTo(ctx context.Context, tx pgx.Tx) (position int64, err error) {
	err = tx.QueryRow(ctx, `
		select greatest(0, (select position from countersign.model_usage order by position desc limit 1),
			(select position from countersign.command_usage order by position desc limit 1))`,
	).Scan(&position)
	return position, err
}

// entry is one attempt's line in the ledger.
type entry struct {
	*eventstore.Envelope
	called usage.Called
}

// entriesOf leaves out what backends report, since the engine did not make those calls.
func entriesOf(parts []part, after int64) (entries []entry, err error) {
	for i := range parts {
		if last := parts[i].last; last.Type == usage.TypeCalled && last.Position > after {
			e := entry{Envelope: last}
			if json.Unmarshal(last.Meta, &e.called) != nil {
				return nil, unreadable(last)
			}
			if !e.called.Reported {
				entries = append(entries, e)
			}
		}
	}
	return entries, nil
}

func (t target) queueModelUsage(statements *pgx.Batch, entries []entry) {
	if len(entries) == 0 {
		return
	}
	statements.Queue(t.modelUsage,
		column(entries, func(e *entry) time.Time { return e.At.Add(-time.Duration(e.called.DurationMs) * time.Millisecond) }),
		column(entries, func(e *entry) string { return e.called.Day }),
		column(entries, func(e *entry) string { return e.Tenant }),
		column(entries, func(e *entry) string { return e.called.Workspace }),
		column(entries, func(e *entry) string { return e.called.Provider }),
		column(entries, func(e *entry) string { return e.called.Model }),
		column(entries, func(e *entry) string { return e.called.Currency }),
		column(entries, func(e *entry) int64 { return e.Position }),
		column(entries, func(e *entry) bool { return e.called.Code != "" }),
		column(entries, func(e *entry) bool { return e.called.Estimated }),
		column(entries, func(e *entry) int { return e.called.Usage.InputTokens }),
		column(entries, func(e *entry) int { return e.called.Usage.OutputTokens }),
		column(entries, func(e *entry) int64 { return int64(e.called.Cost) }),
	)
}

// tally counts commands that are alike.
type tally struct {
	likeness
	prepared, executed int64
	// position is that of the latest event counted.
	position int64
}

// likeness has a trace and a stream, in place of a workspace and a tool, if the batch does not show those.
type likeness struct {
	quarter                 time.Time
	tenant, workspace, tool string
	trace, stream           uuid.UUID
}

// tallyCommands sums here and not in the database, so that a busy batch sends a few rows.
func tallyCommands(parts []part, after int64) []tally {
	tallies := map[likeness]tally{}
	count := func(p *part, e *eventstore.Envelope, prepared, executed int64) {
		if e == nil || e.Position <= after {
			return
		}
		like := likeness{quarter: e.At.Truncate(quarter), tenant: e.Tenant, workspace: p.By.Workspace, tool: p.Tool}
		if p.first.Type != command.TypePrepared {
			like.trace, like.stream = e.Trace, e.Stream
		}
		sum := tallies[like]
		tallies[like] = tally{like, sum.prepared + prepared, sum.executed + executed, max(sum.position, e.Position)}
	}
	for i := range parts {
		if p := &parts[i]; p.first.Type == command.TypePrepared {
			count(p, p.first, 1, 0)
		}
		count(&parts[i], parts[i].claim, 0, 1)
	}
	return slices.Collect(maps.Values(tallies))
}

func (t target) queueCommandUsage(statements *pgx.Batch, tallies []tally) {
	if len(tallies) == 0 {
		return
	}
	statements.Queue(t.commandUsage,
		column(tallies, func(t *tally) time.Time { return t.quarter }),
		column(tallies, func(t *tally) string { return t.tenant }),
		column(tallies, func(t *tally) string { return t.workspace }),
		column(tallies, func(t *tally) string { return t.tool }),
		idColumn(tallies, func(t *tally) uuid.UUID { return t.trace }),
		idColumn(tallies, func(t *tally) uuid.UUID { return t.stream }),
		column(tallies, func(t *tally) int64 { return t.prepared }),
		column(tallies, func(t *tally) int64 { return t.executed }),
		column(tallies, func(t *tally) int64 { return t.position }),
		catalog.DefaultWorkspace,
	)
}
