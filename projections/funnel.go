package projections

import (
	"context"
	_ "embed"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/conversation"
	"github.com/countersign-engine/countersign/domain/task"
	"github.com/countersign-engine/countersign/eventstore"
)

//go:embed sql/apply_progress.sql
var applyProgressSQL string

var funnelStages = map[string]int{task.TypeSearched: 1, task.TypeChosen: 2, task.TypeProposed: 3, task.TypeCompleted: 4}

// headway is an event that opens a conversation, or takes one of its tasks to a stage.
type headway struct {
	*eventstore.Envelope
	board uuid.UUID
	agent string
}

// queueProgress adds no statement to a batch that has only commands.
func (t target) queueProgress(statements *pgx.Batch, store *eventstore.Store, batch []eventstore.Envelope) error {
	var rows []headway
	for i := range batch {
		row := headway{Envelope: &batch[i], board: batch[i].Stream}
		if row.Type == conversation.TypeOpened {
			var opened conversation.Opened
			if json.Unmarshal(row.Meta, &opened) != nil {
				return unreadable(row.Envelope)
			}
			row.board, row.agent = BoardID(store, row.Stream), opened.Agent
		} else if funnelStages[row.Type] == 0 {
			continue
		}
		rows = append(rows, row)
	}
	if len(rows) > 0 {
		statements.Queue(t.progress,
			idColumn(rows, func(r *headway) uuid.UUID { return r.board }),
			column(rows, func(r *headway) time.Time { return r.At }),
			column(rows, func(r *headway) int { return funnelStages[r.Type] }),
			column(rows, func(r *headway) string { return r.Tenant }),
			column(rows, func(r *headway) string { return r.agent }))
	}
	return nil
}

// Funnel counts, by agent, the conversations that a tenant opened from one time until before another.
func (v *Views) Funnel(ctx context.Context, tenant string, from, before time.Time) ([]contracts.AgentFunnel, error) {
	return current(ctx, v, pgx.RowToStructByPos[contracts.AgentFunnel], `
		select agent, count(*), count(*) filter (where stage >= 1), count(*) filter (where stage >= 2),
			count(*) filter (where stage >= 3), count(*) filter (where stage >= 4)
		from countersign.progress where tenant = $1 and at >= $2 and at < $3 group by agent order by agent`, tenant, from, before)
}
