package write

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/audit"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/toolcall"
	"github.com/countersign-engine/countersign/projections"
)

// Evidence gathers what an operator needs to settle a command. Content is returned only once that is recorded in
// the command's trace.
func (s *Service) Evidence(ctx context.Context, caller access.Caller, id uuid.UUID, request contracts.EvidenceRequest) (none contracts.Evidence, err error) {
	attempt := access.Attempt{Caller: caller, Operation: "read evidence", Need: access.ToOperate, Command: id}
	if _, err := s.act(ctx, attempt, anyInTenant, nil); err != nil {
		return none, err
	}
	if request.Content {
		attempt.Need = identity.Need{Scope: catalog.ScopeTracesContent}
	}
	var (
		c       command.Command
		inForce *catalog.Catalog
	)
	err = s.Gate.Act(ctx, &attempt, func(u *journal.Unit, authority identity.Authority) error {
		e, err := s.commands.Load(ctx, u, id)
		if c, inForce = e.State, authority.Catalog; err == nil && request.Content {
			origin := caller.Origin()
			origin.Trace = c.Trace
			u.Note(origin, &audit.Revealed{By: caller.Actor, Content: caller.Person})
		}
		return err
	})
	if err != nil {
		return none, err
	}
	evidence := standing(c, inForce)
	if request.Ask && evidence.CanAsk {
		evidence.Answer = s.statusNow(ctx, requestFor(c, inForce), request.Content)
	}
	evidence.Steps, err = s.Views.StepsOf(ctx, id, request.Content)
	return evidence, err
}

// standing shows the command as to a stranger, so that even its owner gets content only by asking.
func standing(c command.Command, inForce *catalog.Catalog) contracts.Evidence {
	evidence := contracts.Evidence{Command: projections.CommandView(c, new(identity.Principal))}
	if c.State == command.Unknown {
		tool, declared := inForce.Tool(c.Tenant, c.Preparation.Tool)
		evidence.LeaseEnd, evidence.CanAsk = c.Outcome.LandsBy, declared && tool.Status != nil && !c.Erased()
		evidence.Watched = evidence.CanAsk && c.AwaitsStatus()
	}
	return evidence
}

// statusNow asks afresh, because the log keeps only the answer that settles a command.
func (s *Service) statusNow(ctx context.Context, request toolcall.Request, content bool) *contracts.StatusAnswer {
	at, report := time.Now().UTC(), s.Asker.Ask(ctx, request)
	outcome := toolcall.JudgeStatus(request, report)
	exchange, transcript := report.Evidence(outcome)
	answer := &contracts.StatusAnswer{At: at, Verdict: string(outcome.Verdict), Call: []byte(projections.Wire(exchange))}
	if content {
		answer.Content = []byte(projections.Wire(command.Finding{Result: outcome.Result, Reason: outcome.Reason, Transcript: transcript}))
	}
	return answer
}
