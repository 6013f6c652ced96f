package projections

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/task"
	"github.com/countersign-engine/countersign/eventstore"
)

var (
	//go:embed sql/apply_activity.sql
	applyActivitySQL string
	//go:embed sql/apply_deadlines.sql
	applyDeadlinesSQL string
)

// part is what a batch holds of one stream in one trace. Folding first makes a short-lived command cost one row.
type part struct {
	first, last *eventstore.Envelope
	// header is that of the last event that set a state.
	header event.Header
	// claim is the event that let a command be sent, if the batch has it.
	claim *eventstore.Envelope
	opening
}

// opening is what the tables take from a part's first event.
type opening struct {
	Tool  string         `json:"tool"`
	Agent string         `json:"agent"`
	By    identity.Actor `json:"by"`
}

// The names of the live tables, and of a rebuild's copies, begin with these.
const (
	liveTables   = "countersign."
	copiedTables = "countersign.rebuilt_"
)

// target is the statements that apply a batch to one set of tables.
type target struct{ activity, deadlines, modelUsage, commandUsage, progress string }

var served, copies = targetAt(liveTables), targetAt(copiedTables)

func targetAt(prefix string) target {
	at := strings.NewReplacer(liveTables, prefix).Replace
	return target{at(applyActivitySQL), at(applyDeadlinesSQL), at(applyModelUsageSQL), at(applyCommandUsageSQL), at(applyProgressSQL)}
}

func (v *Views) apply(ctx context.Context, tx pgx.Tx, batch []eventstore.Envelope) error {
	metered, err := meteredUpTo(ctx, tx)
	if err != nil {
		return err
	}
	entries, err := served.apply(ctx, tx, v.store, batch, metered)
	if err != nil {
		return err
	}
	for i := range entries {
		v.entered(&entries[i].called, entries[i].At)
	}
	return nil
}

// apply counts usage only past the position metered, and returns the attempts that it counted. The rows that
// it leaves do not depend on how the log was cut into batches.
func (t target) apply(ctx context.Context, tx pgx.Tx, store *eventstore.Store, batch []eventstore.Envelope, metered int64) ([]entry, error) {
	parts, err := fold(batch)
	if err != nil {
		return nil, err
	}
	entries, err := entriesOf(parts, metered)
	if err != nil {
		return nil, err
	}
	statements := new(pgx.Batch)
	statements.Queue(t.activity, activityColumns(parts)...)
	statements.Queue(t.deadlines, deadlineColumns(parts)...)
	t.queueModelUsage(statements, entries)
	t.queueCommandUsage(statements, tallyCommands(parts, metered))
	if err := t.queueProgress(statements, store, batch); err != nil {
		return nil, err
	}
	return entries, tx.SendBatch(ctx, statements).Close()
}

// fold goes backwards, so that it decodes only each part's latest state and its first event.
func fold(batch []eventstore.Envelope) ([]part, error) {
	var parts []part
	index := make(map[[2]uuid.UUID]int, len(batch)/2)
	for i := range slices.Backward(batch) {
		e := &batch[i]
		if e.Schema > event.LatestSchema {
			return nil, fmt.Errorf("a later release wrote the event at position %d", e.Position)
		}
		key := [2]uuid.UUID{e.Trace, e.Stream}
		if _, seen := index[key]; !seen {
			index[key], parts = len(parts), append(parts, part{last: e})
		}
		p := &parts[index[key]]
		if e.Type == command.TypeClaimed {
			p.claim = e
		}
		if p.first = e; p.header.State == "" && json.Unmarshal(e.Meta, &p.header) != nil {
			return nil, unreadable(e)
		}
	}
	for i := range parts {
		if p := &parts[i]; json.Unmarshal(p.first.Meta, &p.opening) != nil {
			return nil, unreadable(p.first)
		}
	}
	return parts, nil
}

func unreadable(e *eventstore.Envelope) error {
	return fmt.Errorf("the details of the event at position %d cannot be read", e.Position)
}

func column[Row, T any](rows []Row, value func(*Row) T) pgtype.FlatArray[T] {
	values := make(pgtype.FlatArray[T], len(rows))
	for i := range rows {
		values[i] = value(&rows[i])
	}
	return values
}

func idColumn[Row any](rows []Row, value func(*Row) uuid.UUID) pgtype.FlatArray[pgtype.UUID] {
	return column(rows, func(r *Row) pgtype.UUID { return pgtype.UUID{Bytes: value(r), Valid: true} })
}

func streamOf(p *part) uuid.UUID { return p.first.Stream }

func activityColumns(parts []part) []any {
	return []any{
		column(parts, func(p *part) time.Time { return p.first.At }),
		column(parts, func(p *part) int64 { return p.first.Position }),
		column(parts, func(p *part) int64 { return p.last.Position }),
		idColumn(parts, func(p *part) uuid.UUID { return p.first.Trace }),
		idColumn(parts, streamOf),
		idColumn(parts, func(p *part) uuid.UUID { return p.first.Subject }),
		idColumn(parts, func(p *part) uuid.UUID { return p.By.UserRef }),
		column(parts, func(p *part) string { return p.first.Tenant }),
		column(parts, func(p *part) string { return p.By.Client }),
		column(parts, func(p *part) string { return p.By.Device }),
		column(parts, func(p *part) string { return p.first.Type }),
		column(parts, func(p *part) string { return p.Tool }),
		column(parts, func(p *part) string { return p.header.State }),
		column(parts, func(p *part) string { return p.By.Workspace }),
		column(parts, func(p *part) string { return p.Agent }),
	}
}

func deadlineColumns(parts []part) []any {
	var cleared, set []part
	woken := map[uuid.UUID]bool{}
	for _, p := range parts {
		if board := p.header.Wakes; board != uuid.Nil && !woken[board] {
			woken[board] = true
			set = append(set, part{first: &eventstore.Envelope{Stream: board, Type: task.Kind}, header: event.Header{Due: p.last.At}})
		}
		switch {
		case !p.header.Due.IsZero():
			set = append(set, p)
		case p.header.State != "" && p.first.Version > 1:
			cleared = append(cleared, p)
		}
	}
	return []any{
		idColumn(cleared, streamOf), idColumn(set, streamOf),
		column(set, func(p *part) time.Time { return p.header.Due }),
		column(set, func(p *part) string { return kindOf(p.first.Type) }),
	}
}

// kindOf returns the aggregate that an event type belongs to, such as "command".
func kindOf(eventType string) string {
	kind, _, _ := strings.Cut(eventType, ".")
	return kind
}
