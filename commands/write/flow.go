package write

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/limit"
	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

// queueForCheck is how long a flow's first check waits for a place in its tool's lane.
const queueForCheck = time.Second

// uncheckedError ends a decision that needs a flow's first check, which is made outside any commit. Like any
// refusal, it is returned only once the caller's authority is known to hold.
type uncheckedError struct {
	request        toolcall.Request
	catalogVersion int
}

func (*uncheckedError) Error() string { return "the flow action has not been checked" }

// firstCheck is what a flow's check found before the user was asked.
type firstCheck struct {
	toolDigest string
	plan       toolcall.Plan
	refusal    error
}

// checkFirst makes the check, and records it as a read.
func (s *Service) checkFirst(ctx context.Context, p proposal, need *uncheckedError) (*firstCheck, error) {
	request := need.request
	leave, err := s.Limiter.WaitFor(ctx, limit.Calls(request.Tool), queueForCheck)
	if err != nil {
		return nil, err
	}
	report := s.Asker.Check(ctx, request)
	leave()
	outcome, found := toolcall.JudgeCheck(request, report), &firstCheck{toolDigest: request.Tool.Digest}
	if outcome.Verdict != toolcall.Succeeded || json.Unmarshal(outcome.Result, &found.plan) != nil {
		found.refusal = refusalOf(report, outcome)
	}
	called := &toolcall.Called{
		Tool: p.tool, CatalogVersion: need.catalogVersion, Verdict: outcome.Verdict, RequestID: p.RequestID, By: p.Actor,
		Content: toolcall.Reading{Person: p.Person, Conversation: p.conversation, Arguments: request.Arguments, Result: outcome.Result},
	}
	called.Exchange, called.Content.Transcript = report.Evidence(outcome)
	return found, s.Journal.Do(context.WithoutCancel(ctx), func(u *journal.Unit) error {
		u.Note(p.Origin(), called)
		return nil
	})
}

func refusalOf(report toolcall.Report, outcome toolcall.Outcome) error {
	switch {
	case outcome.Reason == "":
		cause := cmp.Or(string(report.Cause), "status "+strconv.Itoa(report.Status))
		return contracts.NewProblem(contracts.CodeToolFailed, "the record or its workflow could not be checked ("+cause+"), so nothing was prepared")
	case report.Status == toolcall.StatusNotYours:
		return contracts.NewProblem(contracts.CodeForbidden, outcome.Reason)
	}
	return contracts.NewProblem(contracts.CodeCheckRefused, outcome.Reason)
}

// flowPreparation is preparation for a flow action. The request's digest covers the comment, and nothing else
// that the command keeps has its text.
func (s *Service) flowPreparation(ctx context.Context, u *journal.Unit, authority identity.Authority, p proposal, tool *catalog.Tool, expires time.Time) (none command.Prepare, err error) {
	args, err := p.takeComment(tool)
	switch {
	case err != nil:
		return none, err
	case p.checked == nil:
		return none, &uncheckedError{catalogVersion: authority.CatalogVersion, request: toolcall.Request{
			Tool: tool, Catalog: authority.Catalog, Principal: p.Principal, Arguments: p.arguments, Trace: p.Trace, Command: p.id,
		}}
	case p.checked.toolDigest != tool.Digest:
		return none, command.ErrPolicyChanged
	case p.checked.refusal != nil:
		return none, p.checked.refusal
	}
	flow, plan := tool.Call.Flow, &p.checked.plan
	p.summary = flow.Summary(args.RecordID, plan.Label, plan.Step, args.Comment != "")
	prepare, err := s.preparation(p, tool, expires)
	made, engine := &prepare.Preparation, flow.Object.Engine
	// Whoever asks: two starts of one record are equivalent, and so are any two decisions on one task.
	made.Exclusions = []uuid.UUID{s.Journal.Store.DeriveID("flow", tool.Tenant, plan.BusinessKey, plan.TaskID)}
	made.RequestID, made.Content.Plan = cmp.Or(made.RequestID, uuid.Must(uuid.NewV7())), plan
	made.Flow = &command.Flow{SourceKey: tool.Source.Key, ServiceAccount: engine.Account, Delegated: engine.Delegation != nil}
	if err == nil && args.Comment != "" {
		made.Flow.Comment, err = s.sealComment(ctx, u, p, args.Comment)
	}
	return prepare, err
}

// takeComment returns the arguments once they are valid, and leaves the proposal without their comment.
func (p *proposal) takeComment(tool *catalog.Tool) (args toolcall.FlowArguments, err error) {
	if err := tool.Input.Validate(p.arguments); err != nil {
		return args, problem.InArguments(err)
	}
	if err := json.Unmarshal(p.arguments, &args); err != nil {
		return args, err
	}
	p.arguments, err = json.Marshal(toolcall.FlowArguments{RecordID: args.RecordID, TaskID: args.TaskID})
	return args, err
}
