package gateway

import (
	"context"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/audit"
	"github.com/countersign-engine/countersign/domain/model"
)

// ChecksInput reports whether the tenant's content check must pass a user's words.
func (s Screen) ChecksInput() bool { return s.tenant().ContentCheck.Input }

// CheckInput returns a refusal unless the words may be acted on. It is for a tenant that ChecksInput.
func (s Screen) CheckInput(ctx context.Context, text string) error {
	return s.check(ctx, audit.Input, text)
}

// CheckOutput returns a refusal unless a model's texts may be shown. A call's arguments are among those, since they
// become a task's criteria.
func (s Screen) CheckOutput(ctx context.Context, texts ...string) error {
	if !s.tenant().ContentCheck.Output {
		return nil
	}
	return s.check(ctx, audit.Output, texts...)
}

// Complete asks the session for a reply. Under an output check it passes no text on until the whole reply has passed.
func (s Screen) Complete(ctx context.Context, session *Session, request model.Request, onText func(string)) (model.Reply, error) {
	if !s.tenant().ContentCheck.Output {
		return session.Complete(ctx, request, onText)
	}
	reply, err := session.Complete(ctx, request, nil)
	if err != nil {
		return model.Reply{}, err
	}
	texts := []string{reply.Text}
	for _, call := range reply.Calls {
		texts = append(texts, call.Arguments)
	}
	if err := s.check(ctx, audit.Output, texts...); err != nil {
		return model.Reply{}, err
	}
	session.pass(reply.Text, onText)
	return reply, nil
}

// check fails closed: only a result that says allowed lets the texts through.
func (s Screen) check(ctx context.Context, source audit.Source, texts ...string) error {
	tenant, masked := s.tenant(), make([]string, len(texts))
	for i, text := range texts {
		masked[i], _ = tenant.Privacy.Mask(text)
	}
	text := strings.TrimSpace(strings.Join(masked, "\n"))
	if text == "" {
		return nil
	}
	var verdict struct {
		Allowed *bool `json:"allowed"`
	}
	check := tenant.ContentCheck
	answer, err := s.Reads.Consult(ctx, s.Caller, s.Authority, check.Tool, check.Arguments(text, string(source)))
	refusal := contracts.NewProblem(contracts.CodeContentRejected, "the content check rejected the "+string(source))
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil || json.Unmarshal(answer.Result, &verdict) != nil || verdict.Allowed == nil:
		refusal = contracts.NewProblem(contracts.CodeContentCheckFailed, "the content check gave no verdict on the "+string(source))
	case *verdict.Allowed:
		return nil
	}
	return s.note(ctx, &audit.Stopped{Turn: s.Turn, Source: source, Tool: check.Tool.Name, Code: string(refusal.Code), By: s.Caller.Actor}, refusal)
}
