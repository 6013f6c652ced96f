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
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/model"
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

// converse lets the model read and answer.
func (r *run) converse(ctx context.Context) (found findings, err error) {
	request, screen := r.first, r.screen(r.scene, r.feed.id)
	for step := 0; step < maxSteps && found.badSteps <= maxBadCalls; step++ {
		reply, err := r.ask(ctx, request)
		if err != nil {
			return found, err
		}
		if len(reply.Calls) == 0 {
			found.text = strings.TrimSpace(reply.Text)
			break
		}
		results, err := r.runCalls(ctx, reply.Calls, &found)
		if err != nil {
			return found, err
		}
		request.Messages = append(request.Messages, screen.Dialogue(model.Message{Role: model.Assistant, Text: reply.Text, Thinking: reply.Thinking, Calls: reply.Calls})...)
		request.Messages = screen.Explained(append(request.Messages, results...))
	}
	return found, nil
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
func (r *run) ask(ctx context.Context, request model.Request) (_ model.Reply, err error) {
	deltas := r.startDeltas(ctx)
	defer func() { err = cmp.Or(err, deltas.finish()) }()
	return r.screen(r.scene, r.feed.id).Complete(ctx, r.models, request, deltas.add)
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
