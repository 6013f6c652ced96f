package write

import (
	"cmp"
	"context"
	"encoding/hex"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/toolcall"
	"github.com/countersign-engine/countersign/projections"
)

// Terms are what a caller attaches to a request that may start a write.
type Terms struct {
	// Key is the idempotency key.
	Key string
	// Wait is how long to wait for an outcome before answering with the present state.
	Wait time.Duration
}

func (t Terms) check() error {
	if t.Key == "" {
		return contracts.NewProblem(contracts.CodeIdempotencyKeyRequired, "send an Idempotency-Key, and the same one again if you retry")
	}
	return problem.Name("Idempotency-Key", t.Key)
}

// proposal is a request to prepare, in canonical form.
type proposal struct {
	access.Caller
	id, undoes                 uuid.UUID
	tool, conversation, digest string
	arguments                  jsontext.Value
}

// Prepare makes a command, and runs it at once if its tool is L1. The command's id comes from the
// idempotency key, so a repeat meets the first request's stream and can never make a second command.
func (s *Service) Prepare(ctx context.Context, caller access.Caller, request contracts.PrepareRequest, terms Terms) (contracts.Command, error) {
	p, invalid := s.propose(caller, request, terms)
	origin := caller.Origin()
	origin.ID = p.id
	attempt := access.Attempt{Caller: caller, Operation: "prepare", Need: command.ToWrite, Tool: request.Tool}
	c, err := s.run(ctx, &attempt, p.id, terms.Wait, func(u *journal.Unit, authority identity.Authority, start *launch) (command.Command, error) {
		if invalid != nil {
			return command.Command{}, invalid
		}
		origin.At = u.Now
		e, err := s.begin(ctx, u, origin)
		switch {
		case err != nil:
			return e.State, err
		case e.State.State == command.None:
			return s.prepare(ctx, u, e, authority, p, start)
		case e.State.Preparation.Request != p.digest:
			attempt.Command, attempt.Trace = p.id, e.State.Trace
			return e.State, command.ErrKeyReused
		}
		return s.decide(ctx, u, e)
	})
	if err != nil {
		return contracts.Command{}, err
	}
	return projections.CommandView(c, caller.Principal), nil
}

func (s *Service) propose(caller access.Caller, request contracts.PrepareRequest, terms Terms) (proposal, error) {
	args, invalid := problem.Canonical(request.Arguments)
	p := proposal{Caller: caller, tool: request.Tool, conversation: request.ConversationID, arguments: args}
	p.id = s.Journal.Store.DeriveID("command", caller.Tenant, caller.Client, caller.User, caller.Subject, terms.Key)
	p.digest = s.digest(shortDigest, "request", string(p.id[:]), p.tool, p.conversation, string(args))
	return p, cmp.Or(terms.check(), problem.Required("tool", p.tool), problem.Name("conversationId", p.conversation), invalid)
}

func (s *Service) prepare(ctx context.Context, u *journal.Unit, e entry, authority identity.Authority, p proposal, start *launch) (command.Command, error) {
	tool, err := authority.Tool(p.Principal, p.tool)
	if err != nil {
		return e.State, err
	}
	prepare, err := s.preparation(p, tool, u.Now.Add(tool.ConfirmWithin))
	if err != nil {
		return e.State, err
	}
	prepare.Preparation.CatalogVersion = authority.CatalogVersion
	if tool.Risk == catalog.L2 {
		return s.decide(ctx, u, e, prepare)
	}
	confirm := command.Confirm{Digest: prepare.Preparation.Digest, Channel: p.Channel, By: p.Principal, Authority: authority}
	return s.decide(ctx, u, e, start.claiming(authority, tool, prepare, confirm)...)
}

func (s *Service) preparation(p proposal, tool *catalog.Tool, expires time.Time) (none command.Prepare, err error) {
	if tool.Risk == catalog.L0 {
		return none, contracts.InvalidArgument("tool", "only reads, so it needs no command; call it directly")
	}
	if err := tool.Input.Validate(p.arguments); err != nil {
		return none, problem.InArguments(err)
	}
	inputs := p.Inputs(p.arguments, p.id)
	summary, err := tool.Summary(inputs)
	if err != nil {
		return none, contracts.InvalidArgument("arguments", "the tool's summary cannot be worded for them; it may need an argument or attribute that is missing")
	}
	request := toolcall.Request{Tool: tool, Principal: p.Principal, Arguments: p.arguments, Command: p.id}
	if err := request.Buildable(); err != nil {
		return none, problem.InRequest(err)
	}
	keys, err := s.exclusionKeys(tool, inputs)
	// The request's digest covers the id, and through that the tenant, client, user and subject.
	digest := s.digest(fullDigest, "confirmation", p.digest, tool.Digest, strconv.FormatInt(expires.UnixMicro(), 10), summary, string(p.Attributes))
	return command.Prepare{ExpiresAt: expires, Preparation: command.Preparation{
		Tool: tool.Name, Risk: tool.Risk, ToolDigest: tool.Digest, CallDigest: tool.CallDigest,
		Request: p.digest, Digest: digest, Exclusions: keys, AfterSuccessMs: tool.Exclusive.AfterSuccess.Milliseconds(),
		Undoes: p.undoes, Visit: p.Visit, By: p.Actor,
		Content: command.Proposal{Person: p.Person, Attributes: p.Attributes, Conversation: p.conversation, Arguments: p.arguments, Summary: summary},
	}}, err
}

// The sizes of digests, in bytes.
const (
	shortDigest = 16
	fullDigest  = 32
)

func (s *Service) digest(size int, purpose string, parts ...string) string {
	sum := s.Journal.Store.Derive(purpose, parts...)
	return hex.EncodeToString(sum[:size])
}
