package write

import (
	"context"
	"errors"
	"sync"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/limit"
	"github.com/countersign-engine/countersign/commands/sabotage"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/toolcall"
	"github.com/countersign-engine/countersign/eventstore"
)

// Sender is the port to tools that write. It sends a request at most once, and none after its SendBy.
type Sender interface {
	Send(ctx context.Context, request toolcall.Request) toolcall.Report
}

// Worker alone sends writes, each under a claim that this process has seen committed. A claim exists only
// as one job value, which is consumed by the send, so neither a repeated message nor a restart can use it twice.
type Worker struct {
	*ledger
	sender Sender
	crew   *crew
	// handedOver holds, by claim id, each handOver whose message has not come yet.
	handedOver sync.Map
}

// NewWorker returns a worker that is ready for hints.
func NewWorker(config Config, sender Sender) *Worker {
	return &Worker{ledger: newLedger(config), sender: sender, crew: newCrew(config.Limiter)}
}

// job is a command with a claim, the catalog under which it was claimed, and a place in its tool's lane.
type job struct {
	command command.Command
	claim   uuid.UUID
	catalog *catalog.Catalog
	leave   func()
	// comment is read before the claim, so that nothing stands between the claim and the send.
	comment string
}

// offer puts a confirmed command on the shared queue, or on this node's own if the broker is away.
func (w *Worker) offer(ctx context.Context, c command.Command) {
	ctx = context.WithoutCancel(ctx)
	hint := hintOf(c)
	if w.Broker.Offer(ctx, hint) != nil {
		w.Take(ctx, hint)
	}
	sabotage.At(sabotage.AfterPublish)
}

// Take queues a command in its tool's lane, and returns at once. Unless a worker has started on it, other nodes
// should hear of it too. A hint that is dropped comes again from the sweep.
func (w *Worker) Take(ctx context.Context, hint Hint) (started bool) {
	// A tool that this node does not know of yet, or any more, gets a narrow lane that all such tools share.
	lane := limit.Lane{Work: "call", Size: 8}
	_ = w.Journal.Glance(func(u *journal.Unit) error {
		inForce, _, err := w.Gate.Catalog(ctx, u)
		if err != nil {
			return err
		}
		if tool, ok := inForce.Tool(hint.Tenant, hint.Tool); ok {
			lane = limit.Calls(tool)
		}
		return nil
	})
	return w.crew.queue(lane, hint.Command, func() { w.claimAndSend(hint.Command) })
}

func (w *Worker) claimAndSend(id uuid.UUID) {
	sabotage.At(sabotage.BeforeClaim)
	j := job{claim: uuid.New()}
	err := w.claim(id, &j, nil)
	if err == nil && j.command.State == command.Confirmed {
		// Its authority holds, and only its tool's check stands before the claim.
		if j.comment, err = w.commentOf(context.Background(), j.command); err != nil {
			return
		}
		request := requestFor(j.command, j.catalog)
		report := w.Asker.Check(context.Background(), request)
		err = w.claim(id, &j, &command.Check{Report: report, Outcome: toolcall.JudgeCheck(request, report)})
	}
	switch claimed := j.command.ClaimedAs(j.claim); {
	case claimed && err == nil, sabotage.Off(sabotage.OwnClaim) && j.catalog != nil && j.command.Claim != nil:
		w.send(j)
	case claimed && errors.Is(err, eventstore.ErrUnavailable):
		w.record(j, unsent)
	}
}

// claim tries to claim the command under the job's id, and leaves in the job what came of it.
func (w *Worker) claim(id uuid.UUID, j *job, check *command.Check) error {
	ctx := context.Background()
	return w.Journal.Do(ctx, func(u *journal.Unit) error {
		e, err := w.load(ctx, u, id)
		if j.command = e.State; err != nil || e.State.State != command.Confirmed {
			return err
		}
		authority, err := w.Gate.Authority(ctx, u, e.State.Tenant)
		if err != nil {
			return err
		}
		intents := []command.Intent{command.Take{ClaimID: j.claim, Authority: authority, Check: check}}
		if check != nil {
			intents = []command.Intent{check, intents[0]}
		}
		j.catalog = authority.Catalog
		j.command, err = w.decide(ctx, u, e, intents...)
		return err
	})
}

func (w *Worker) send(j job) {
	sabotage.At(sabotage.BeforeSend)
	request := requestFor(j.command, j.catalog)
	request.SendBy, request.Comment = j.command.Claim.SendBy, j.comment
	w.record(j, w.sender.Send(context.Background(), request))
}

// requestFor describes a command's call. The catalog must have its tool.
func requestFor(c command.Command, inForce *catalog.Catalog) toolcall.Request {
	tool, _ := inForce.Tool(c.Tenant, c.Preparation.Tool)
	return toolcall.Request{
		Tool: tool, Catalog: inForce, Principal: c.Principal(), Arguments: c.Preparation.Content.Arguments, Trace: c.Trace, Command: c.ID,
		Plan: c.Preparation.Content.Plan,
	}
}

// Drain takes no more work, and returns once every write that was claimed has been sent and recorded.
// Whoever still waits for another command then gets its present state.
func (w *Worker) Drain() { w.crew.drain() }
