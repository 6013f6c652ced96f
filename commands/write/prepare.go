package write

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/commands/sabotage"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/audit"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

// Terms are what a caller attaches to a request that may start a write.
type Terms struct {
	// Key is the idempotency key.
	Key string
	// Wait is how long to wait for an outcome before answering with the present state.
	Wait time.Duration
}

// proposal is a request to prepare, in canonical form.
type proposal struct {
	access.Caller
	// summary and expiresBy are a task's own, which take the place of the tool's.
	summary   string
	expiresBy time.Time
	// byModel means that the request is not the user's own choice, so even an L1 waits to be confirmed.
	byModel                    bool
	id, undoes, board          uuid.UUID
	tool, conversation, digest string
	arguments                  jsontext.Value
	// checked is set once a flow action has had its first check.
	checked *firstCheck
}

// Prepare makes a command, and runs it at once if its tool is L1. The command's id comes from the
// idempotency key, so a repeat meets the first request's stream and can never make a second command.
func (s *Service) Prepare(ctx context.Context, caller access.Caller, request contracts.PrepareRequest, terms Terms) (contracts.Command, error) {
	c, _, err := s.open(ctx, caller, request, terms, false)
	return c, err
}

// Propose is Prepare for a request that a model made: it is recorded as such, and nothing runs until it is confirmed.
func (s *Service) Propose(ctx context.Context, caller access.Caller, request contracts.PrepareRequest, terms Terms) (c contracts.Command, repeated bool, err error) {
	return s.open(ctx, caller, request, terms, true)
}

func (s *Service) open(ctx context.Context, caller access.Caller, request contracts.PrepareRequest, terms Terms, byModel bool) (_ contracts.Command, repeated bool, _ error) {
	p, invalid := s.propose(caller, request, terms)
	p.byModel = byModel
	origin := caller.Origin()
	origin.ID = p.id
	attempt := access.Attempt{Caller: caller, Operation: "prepare", Need: command.ToWrite, Tool: request.Tool}
	decide := func(u *journal.Unit, authority identity.Authority, start *launch) (command.Command, error) {
		if invalid != nil {
			return command.Command{}, invalid
		}
		if err := s.Conversations.Admit(ctx, u, &attempt, request.ConversationID); err != nil {
			return command.Command{}, err
		}
		e, err := s.begin(ctx, u, origin)
		switch repeated = e.State.State != command.None; {
		case err != nil:
			return e.State, err
		case !repeated:
			return s.prepare(ctx, u, e, authority, p, start)
		case e.State.Preparation.Request != p.digest:
			attempt.Command, attempt.Trace = p.id, e.State.Trace
			return e.State, command.ErrKeyReused
		}
		p.audit(u, e.State)
		return s.decide(ctx, u, e)
	}
	c, err := s.run(ctx, &attempt, p.id, terms.Wait, decide)
	if need, ok := errors.AsType[*uncheckedError](err); ok {
		if p.checked, err = s.checkFirst(ctx, p, need); err == nil {
			c, err = s.run(ctx, &attempt, p.id, terms.Wait, decide)
		}
	}
	if err != nil {
		return contracts.Command{}, false, err
	}
	view, err := s.view(ctx, c, caller.Principal)
	return view, repeated, err
}

// audit records a model's request in the trace of the command as it was found.
func (p proposal) audit(u *journal.Unit, found command.Command) {
	if p.byModel {
		u.Note(found.Origin, &audit.Invoked{
			RequestID: p.RequestID, Channel: p.Channel, Tool: p.tool, Command: p.id, Repeated: found.State != command.None, By: p.Actor, Content: p.Person,
		})
	}
}

func (s *Service) propose(caller access.Caller, request contracts.PrepareRequest, terms Terms) (proposal, error) {
	args, invalid := problem.Canonical(request.Arguments)
	p := proposal{Caller: caller, tool: request.Tool, conversation: request.ConversationID, arguments: args}
	p.id = s.Journal.Store.DeriveID("command", caller.Tenant, caller.Client, caller.User, caller.Subject, terms.Key)
	if sabotage.Off(sabotage.SameKey) {
		p.id = uuid.New()
	}
	p.digest = s.digest(shortDigest, "request", string(p.id[:]), p.tool, p.conversation, string(args))
	return p, cmp.Or(problem.Key(terms.Key), problem.Required("tool", p.tool), problem.Name("conversationId", p.conversation), invalid)
}

func (s *Service) prepare(ctx context.Context, u *journal.Unit, e entry, authority identity.Authority, p proposal, start *launch) (command.Command, error) {
	tool, err := p.Tool(authority, p.tool)
	if err != nil {
		return e.State, err
	}
	expires := u.Now.Add(tool.ConfirmWithin)
	if !p.expiresBy.IsZero() && p.expiresBy.Before(expires) {
		expires = p.expiresBy
	}
	var prepare command.Prepare
	if tool.Call.Flow == nil {
		prepare, err = s.preparation(p, tool, expires)
	} else {
		prepare, err = s.flowPreparation(ctx, u, authority, p, tool, expires)
	}
	if err != nil {
		return e.State, err
	}
	prepare.Preparation.CatalogVersion = authority.CatalogVersion
	p.audit(u, e.State)
	if tool.Risk == catalog.L2 || p.byModel {
		return s.decide(ctx, u, e, prepare)
	}
	if err := start.crowded(tool); err != nil {
		return e.State, err
	}
	confirm := command.Confirm{Digest: prepare.Preparation.Digest, Channel: p.Channel, Words: p.Words, By: p.Principal, Authority: authority}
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
	summary := p.summary
	if summary == "" {
		summary, err = tool.Summary(inputs)
	}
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
		Undoes: p.undoes, Board: p.board, Visit: p.Visit, RequestID: p.RequestID, By: p.Actor,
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
