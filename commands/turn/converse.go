package turn

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/commands/task"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/choice"
	"github.com/countersign-engine/countersign/domain/model"
	domain "github.com/countersign-engine/countersign/domain/task"
	"github.com/countersign-engine/countersign/domain/wording"
)

const (
	maxSteps        = 6
	maxCallsPerStep = 8
	// maxBadCalls allows a model one repair.
	maxBadCalls = 1
)

// findings is what came of a model's steps.
type findings struct {
	text string
	// badSteps counts the steps that had a call which was refused or failed.
	badSteps int
	// read is true once a tool other than a search has answered.
	read, lookupFailed bool
}

// converse lets the model read and answer, and then puts what it may say together with what the engine knows.
func (r *run) converse(ctx context.Context) (*task.Account, error) {
	request, screen := r.first, r.screen(r.scene, r.feed.id)
	var found findings
	for step := 0; step < maxSteps && found.badSteps <= maxBadCalls; step++ {
		reply, err := r.ask(ctx, request)
		if err != nil {
			return nil, err
		}
		if len(reply.Calls) == 0 {
			found.text = strings.TrimSpace(reply.Text)
			break
		}
		results, err := r.runCalls(ctx, reply.Calls, &found)
		if err != nil {
			return nil, err
		}
		request.Messages = append(request.Messages, screen.Dialogue(model.Message{Role: model.Assistant, Text: reply.Text, Thinking: reply.Thinking, Calls: reply.Calls})...)
		request.Messages = screen.Explained(append(request.Messages, results...))
	}
	a, err := r.look(ctx)
	if err == nil {
		r.conclude(a, found)
	}
	return a, err
}

func (r *run) request(turn uuid.UUID) (request model.Request, err error) {
	caller, screen := r.scene.Caller, r.screen(r.scene, turn)
	request = model.Request{Messages: prompt(r.scene, r.Text, time.Now(), min(historyBytes, r.models.Room())), Tools: grantedTools(r.scene)}
	request.Messages = screen.Explained(screen.Dialogue(request.Messages...))
	if r.models.CallsBack() {
		request.TaskState = taskState(r.scene)
		request.CallbackToken, err = r.Gate.Issue(access.ToCallBack, access.Pass{Principal: caller.Principal, Turn: turn, Trace: caller.Trace, Expires: time.Now().Add(longestTurn)})
	}
	return request, err
}

// ask streams one reply to the terminal.
func (r *run) ask(ctx context.Context, request model.Request) (model.Reply, error) {
	deltas := r.startDeltas(ctx)
	reply, err := r.screen(r.scene, r.feed.id).Complete(ctx, r.models, request, deltas.add)
	return reply, cmp.Or(err, deltas.finish())
}

// runCalls answers every call, since a provider refuses a prompt with one unanswered.
func (r *run) runCalls(ctx context.Context, calls []model.Call, found *findings) (results []model.Message, err error) {
	bad := false
	for i, call := range calls {
		var answer contracts.CallResult
		if err = errTooManyCalls; i < maxCallsPerStep {
			answer, err = r.callForModel(ctx, r.scene, r.feed.id, call.Name, []byte(strings.TrimSpace(call.Arguments)))
		}
		switch {
		case err == nil:
			found.read, found.lookupFailed = found.read || answer.Snapshot == nil, false
		case slices.Contains(lookupFailures, problem.Of(err).Code):
			found.lookupFailed, bad = true, true
		case refused(err) && problem.Of(err).Status != http.StatusUnauthorized:
			bad = true
		default:
			return nil, err
		}
		results = append(results, model.Message{Role: model.ToolResult, CallID: call.ID, Text: toolResult(answer, err)})
	}
	if bad {
		found.badSteps++
	}
	return results, nil
}

var lookupFailures = []contracts.Code{contracts.CodeToolFailed, contracts.CodeRateLimited, contracts.CodeSensitiveData}

var errTooManyCalls error = contracts.NewProblem(contracts.CodeInvalidArgument, "too many calls in one step")

// conclude keeps of the model's words only what cannot mislead. The candidates, and where any write stands,
// are always in the engine's own.
func (r *run) conclude(a *task.Account, found findings) {
	before, active := r.scene.Board.Active(), a.Board.Active()
	searched, text := a.Board.Searches != r.scene.Board.Searches, found.text
	if len(a.Agent.Tasks) > 0 {
		text = choice.Speakable(text, a.Snapshot.Names())
	}
	switch {
	case searched:
		if before.State != domain.None && a.Board.IsPaused(a.Board.Task(before.Name)) {
			a.Say(wording.Paused, "{task}", a.Voice().Name(wording.TaskName, before.Name))
		}
		if found.read {
			a.Quote(text)
		}
		if active.State.Pursued() {
			a.Remind()
		}
		a.Offer()
		return
	case found.lookupFailed:
		a.Say(wording.LookupFailed)
	case found.text == "":
		a.Say(wording.NotUnderstood)
	default:
		a.Quote(text)
	}
	censored := text != found.text
	if censored || active.State != domain.None && active.State != domain.Completed {
		a.Remind()
	}
	if censored && active.State == domain.Choosing && a.Snapshot.Fresh(time.Now()) {
		a.Offer()
	}
}
