package turn

import (
	"cmp"
	"context"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/conversation"
	"github.com/countersign-engine/countersign/commands/gateway"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/model"
	"github.com/countersign-engine/countersign/domain/usage"
)

const maxReportedSteps = 100

// Report adds a backend's own model calls to a trace, marked as reported. Like a traceparent, it can name any
// trace, and the steps go only to the caller's own tenant.
func (s *Service) Report(ctx context.Context, caller access.Caller, trace uuid.UUID, report contracts.StepReport) error {
	invalid := checkReport(trace, report)
	return s.Gate.Act(ctx, &access.Attempt{Caller: caller, Operation: "report steps", Need: conversation.ToTalk}, func(u *journal.Unit, authority identity.Authority) error {
		if invalid != nil {
			return invalid
		}
		origin := caller.Origin()
		origin.Trace = trace
		for _, step := range (gateway.Screen{Caller: caller, Authority: authority}).Reported(u, origin, report.Steps) {
			u.Note(origin, &usage.Called{
				Terms: usage.Terms{Provider: step.Provider, Model: step.Model, By: caller.Actor}, Reported: true,
				Outcome: usage.Outcome{Usage: model.Usage(step.Usage), DurationMs: step.DurationMs},
				Content: usage.Dialogue{Prompt: jsontext.Value(step.Prompt), Answer: step.Answer},
			})
		}
		return nil
	})
}

func checkReport(trace uuid.UUID, report contracts.StepReport) error {
	if trace == uuid.Nil {
		return contracts.InvalidArgument("traceId", "must be 32 hex digits")
	}
	if len(report.Steps) == 0 || len(report.Steps) > maxReportedSteps {
		return contracts.InvalidArgument("steps", fmt.Sprintf("must have from 1 to %d items", maxReportedSteps))
	}
	for i, step := range report.Steps {
		field := fmt.Sprintf("steps[%d]", i)
		if min(step.Usage.InputTokens, step.Usage.OutputTokens) < 0 || step.DurationMs < 0 {
			return contracts.InvalidArgument(field, "must have no negative count")
		}
		if err := cmp.Or(problem.Required(field+".model", step.Model), problem.Name(field+".model", step.Model), problem.Name(field+".provider", step.Provider)); err != nil {
			return err
		}
	}
	return nil
}
