// Package read calls L0 tools. It holds no port that can write.
package read

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/limit"
	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/toolcall"
	"github.com/google/uuid"
)

// queueFor is how long a read waits for a place in its tool's lane.
const queueFor = time.Second

var errWrite = fmt.Errorf("%w: this tool writes, so it runs only as a command", identity.ErrForbidden)

// Reader is the port to L0 tools.
type Reader interface {
	Read(ctx context.Context, request toolcall.Request) toolcall.Report
}

// Service answers reads.
type Service struct {
	Journal *journal.Journal
	Gate    *access.Gate
	Limiter *limit.Limiter
	Reader  Reader
}

// Call runs an L0 tool. Its result is returned only once the call is recorded.
func (s Service) Call(ctx context.Context, caller access.Caller, name string, in contracts.CallRequest) (contracts.CallResult, error) {
	request, catalogVersion, err := s.admit(ctx, caller, name, in)
	if err != nil {
		return contracts.CallResult{}, err
	}
	return s.run(ctx, caller, request, catalogVersion, in.ConversationID)
}

func (s Service) run(ctx context.Context, caller access.Caller, request toolcall.Request, catalogVersion int, conversation string) (contracts.CallResult, error) {
	request.Read = uuid.Must(uuid.NewV7())
	report, err := s.send(ctx, request)
	if err != nil {
		return contracts.CallResult{}, err
	}
	outcome := toolcall.JudgeRead(request, report)
	called := &toolcall.Called{
		Tool: request.Tool.Name, CatalogVersion: catalogVersion, Verdict: outcome.Verdict, RequestID: caller.RequestID, By: caller.Actor,
		Content: toolcall.Reading{Person: caller.Person, Conversation: conversation, Arguments: request.Arguments, Result: outcome.Result},
	}
	called.Exchange, called.Content.Transcript = report.Evidence(outcome)
	err = s.Journal.Do(context.WithoutCancel(ctx), func(u *journal.Unit) error {
		u.NoteAs(request.Read, caller.Origin(), called)
		if outcome.Verdict != toolcall.Succeeded {
			return failed(report, outcome)
		}
		return nil
	})
	return contracts.CallResult{Result: json.RawMessage(outcome.Result), TraceID: event.TraceText(caller.Trace)}, err
}

func (s Service) admit(ctx context.Context, caller access.Caller, name string, in contracts.CallRequest) (request toolcall.Request, catalogVersion int, err error) {
	args, invalid := problem.Canonical(in.Arguments)
	invalid = cmp.Or(invalid, problem.Name("conversationId", in.ConversationID))
	attempt := access.Attempt{Caller: caller, Operation: "call", Need: ToUseTools(caller), Tool: name}
	err = s.Gate.Act(ctx, &attempt, func(_ *journal.Unit, authority identity.Authority) error {
		tool, err := caller.Tool(authority, name)
		switch {
		case err != nil:
			return err
		case tool.Risk != catalog.L0:
			return errWrite
		case invalid != nil:
			return invalid
		}
		request = toolcall.Request{Tool: tool, Catalog: authority.Catalog, Principal: caller.Principal, Arguments: args, Trace: caller.Trace}
		catalogVersion = authority.CatalogVersion
		if err := tool.Input.Validate(args); err != nil {
			return problem.InArguments(err)
		}
		return problem.InRequest(request.Buildable())
	})
	return request, catalogVersion, err
}

// ToUseTools is either of the scopes with which an agent's backend acts for a user.
func ToUseTools(caller access.Caller) identity.Need {
	if caller.Claims(catalog.ScopeTurns) && !caller.Claims(catalog.ScopeCommands) {
		return identity.Need{Scope: catalog.ScopeTurns}
	}
	return identity.Need{Scope: catalog.ScopeCommands}
}

func (s Service) send(ctx context.Context, request toolcall.Request) (toolcall.Report, error) {
	leave, err := s.Limiter.WaitFor(ctx, limit.Calls(request.Tool), queueFor)
	if err != nil {
		return toolcall.Report{}, err
	}
	defer leave()
	return s.Reader.Read(ctx, request), nil
}

// refusal is a problem whose detail is content. Its own text, which may be logged, leaves that out.
type refusal struct{ problem *contracts.Problem }

func (r refusal) Error() string {
	return string(r.problem.Code) + ": the tool refused, and gave a reason"
}
func (r refusal) Unwrap() error { return r.problem }

func failed(report toolcall.Report, outcome toolcall.Outcome) error {
	if outcome.Reason != "" {
		return refusal{contracts.NewProblem(contracts.CodeToolFailed, outcome.Reason)}
	}
	reason := fmt.Sprintf("status %d", report.Status)
	if report.Cause != "" {
		reason = string(report.Cause)
	} else if outcome.Fault != "" {
		reason += ", which the catalog's rules do not take for one"
	}
	return contracts.NewProblem(contracts.CodeToolFailed, "the tool gave no result ("+reason+")")
}
