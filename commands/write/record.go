package write

import (
	"context"
	"errors"
	"time"

	"github.com/countersign-engine/countersign/commands/sabotage"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/toolcall"
	"github.com/countersign-engine/countersign/eventstore"
)

const (
	// recordPatience outlasts a database's restart or failover. After it the lease ends, and the command is in doubt.
	recordPatience = 10 * time.Minute
	// drainPatience takes its place once the node is stopping.
	drainPatience = 10 * time.Second
	recordPause   = 250 * time.Millisecond
)

// unsent is the report for a claim whose commit got no answer. Such a claim is never used; if it was
// committed after all, saying so spares the command a needless doubt.
var unsent = toolcall.Report{Delivery: toolcall.NotSent, Cause: toolcall.TooLate}

func (w *Worker) abandon(j job) {
	defer j.leave()
	w.record(j, unsent)
}

// record stores a report, which is the only copy of what the outside system said.
func (w *Worker) record(j job, report toolcall.Report) {
	sabotage.At(sabotage.AfterSend)
	intent := command.Record{ClaimID: j.claim, Report: report, Outcome: toolcall.JudgeWrite(requestFor(j.command, j.catalog), report)}
	for began := time.Now(); ; time.Sleep(recordPause) {
		_, err := w.update(context.Background(), j.command.ID, intent)
		if err == nil {
			sabotage.At(sabotage.AfterRecord)
			return
		}
		waited := time.Since(began)
		if !errors.Is(err, eventstore.ErrUnavailable) || waited > recordPatience || w.crew.stopping() && waited > drainPatience {
			w.Logger.Error("a write's outcome could not be recorded", "commandId", j.command.ID, "verdict", intent.Outcome.Verdict, "error", err)
			return
		}
	}
}
