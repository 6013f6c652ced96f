package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/read"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/audit"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/model"
	"github.com/countersign-engine/countersign/domain/privacy"
)

// Screen applies a tenant's privacy policy and content check to one turn.
type Screen struct {
	Reads     read.Service
	Caller    access.Caller
	Authority identity.Authority
	Turn      uuid.UUID
}

func (s Screen) tenant() *catalog.Tenant { return s.Authority.Catalog.Tenant(s.Caller.Tenant) }

// Input audits what a user's words hold, in the commit that starts their turn, and refuses them if any of it is blocked.
func (s Screen) Input(u *journal.Unit, text string) error {
	_, found := s.tenant().Privacy.Mask(text)
	if len(found) == 0 {
		return nil
	}
	record, refusal := s.judge(audit.Input, found)
	if refusal != nil {
		record.Turn = uuid.Nil
	}
	u.Note(s.Caller.Origin(), record)
	return refusal
}

func (s Screen) judge(source audit.Source, found privacy.Findings) (record *audit.Screened, refusal error) {
	record = &audit.Screened{Turn: s.Turn, Source: source, Found: found, Blocked: s.tenant().Privacy.Blocked(found), By: s.Caller.Actor}
	if len(record.Blocked) > 0 {
		refusal = contracts.NewProblem(contracts.CodeSensitiveData, fmt.Sprintf("the text holds what may not be passed to a model: %s", record.Blocked))
	}
	return record, refusal
}

// Dialogue masks what a user or a model said. It blocks and audits nothing, since a user's words were judged when
// they came in. The system's message is the operator's own, but for a task state that is masked already.
func (s Screen) Dialogue(messages ...model.Message) []model.Message {
	policy, masked := s.tenant().Privacy, slices.Clone(messages)
	for i := range masked {
		if m := &masked[i]; m.Role != model.System {
			m.Text, _ = policy.Mask(m.Text)
			m.Calls = slices.Clone(m.Calls)
			for j := range m.Calls {
				m.Calls[j].Arguments, _ = policy.Mask(m.Calls[j].Arguments)
			}
		}
	}
	return masked
}

// Result makes what a tool answered fit for a provider, once the audit has what was found. One that is blocked becomes a refusal.
func (s Screen) Result(ctx context.Context, tool string, answer contracts.CallResult, failure error) (contracts.CallResult, error) {
	policy := s.policyFor(tool)
	var found privacy.Findings
	if p, ok := errors.AsType[*contracts.Problem](failure); ok && p.Code == contracts.CodeToolFailed {
		// The detail can be an outside system's own words.
		masked := *p
		if masked.Detail, found = policy.Mask(p.Detail); len(found) > 0 {
			failure = &masked
		}
	} else if failure == nil {
		var seen privacy.Findings
		answer.Result, found = policy.MaskJSON(answer.Result)
		answer.Snapshot, seen = maskSnapshot(policy, answer.Snapshot)
		// The candidates mostly repeat the result.
		for class, count := range seen {
			found = found.Plus(privacy.Findings{class: max(0, count-found[class])})
		}
	}
	if len(found) == 0 {
		return answer, failure
	}
	record, refusal := s.judge(audit.ToolResult, found)
	record.Tool = tool
	if err := s.note(ctx, record, refusal); err != nil {
		return contracts.CallResult{}, err
	}
	return answer, failure
}

func (s Screen) policyFor(name string) privacy.Policy {
	if tool, ok := s.Authority.Catalog.Tool(s.Caller.Tenant, name); ok && tool.Call.Retrieval != nil && tool.Call.Retrieval.PublicContacts {
		return s.tenant().Privacy.Allowing(privacy.Phone, privacy.Email)
	}
	return s.tenant().Privacy
}

func maskSnapshot(policy privacy.Policy, snapshot *contracts.Snapshot) (_ *contracts.Snapshot, found privacy.Findings) {
	if snapshot == nil {
		return nil, nil
	}
	masked := *snapshot
	masked.Criteria, _ = policy.MaskJSON(snapshot.Criteria)
	masked.Candidates = slices.Clone(snapshot.Candidates)
	for i := range masked.Candidates {
		var inLabel privacy.Findings
		c := &masked.Candidates[i]
		c.CandidateID, _ = policy.Mask(c.CandidateID)
		c.Data, _ = policy.MaskJSON(c.Data)
		c.Label, inLabel = policy.Mask(c.Label)
		found = found.Plus(inLabel)
	}
	return &masked, found
}

// Reported masks the steps that a backend reports, and audits that. They have been to their provider, so nothing is blocked.
func (s Screen) Reported(u *journal.Unit, origin event.Origin, steps []contracts.ModelStep) []contracts.ModelStep {
	policy, masked := s.tenant().Privacy, slices.Clone(steps)
	var found privacy.Findings
	for i, step := range steps {
		prompt, inPrompt := policy.MaskJSON(step.Prompt)
		answer, inAnswer := policy.Mask(step.Answer)
		masked[i].Prompt, masked[i].Answer, found = json.RawMessage(prompt), answer, found.Plus(inPrompt).Plus(inAnswer)
	}
	if len(found) > 0 {
		u.Note(origin, &audit.Screened{Source: audit.Report, Found: found, By: s.Caller.Actor})
	}
	return masked
}

// note returns the refusal, if there is one, once the record is durable.
func (s Screen) note(ctx context.Context, record event.Event, refusal error) error {
	return s.Reads.Journal.Do(context.WithoutCancel(ctx), func(u *journal.Unit) error {
		u.Note(s.Caller.Origin(), record)
		return refusal
	})
}
