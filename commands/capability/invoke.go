package capability

import (
	"context"
	"time"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/commands/write"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/catalog"
)

// outcomeWait is how long an invocation waits for a write. Hosts commonly give up on a call after a minute.
const outcomeWait = 30 * time.Second

var errNoKey = contracts.NewProblem(contracts.CodeIdempotencyKeyRequired,
	"this capability writes, so it needs an idempotencyKey: a new one for each action, and the same one for a retry")

// Invoke runs a read, or takes a write through the user's consent. With an error, the result still tells what
// is known of the command.
func (s *Service) Invoke(ctx context.Context, caller access.Caller, in contracts.Invocation, user User) (none contracts.CapabilityResult, err error) {
	tool, err := s.route(ctx, caller, in.CapabilityCode)
	if err != nil {
		return none, err
	}
	if in.Arguments, err = argumentsOf(in); err == nil && tool.Risk != catalog.L0 {
		err = checkKey(in.IdempotencyKey)
	}
	if err != nil {
		return none, s.Admit(ctx, caller, "invoke", err)
	}
	caller.ToolVersion = in.Version
	if tool.Risk != catalog.L0 {
		return s.command(ctx, caller, in, user)
	}
	called, err := s.Reads.Call(ctx, caller, tool.Name, contracts.CallRequest{Arguments: in.Arguments})
	return contracts.CapabilityResult{Result: called.Result}, err
}

// route finds the tool in this node's caches if it can. It only chooses between a read and a command, and each
// of those refuses the other's tools under the catalog in force.
func (s *Service) route(ctx context.Context, caller access.Caller, name string) (*catalog.Tool, error) {
	if authority, ok := s.Gate.Presume(ctx, caller.Principal); ok {
		if tool, err := authority.Tool(caller.Principal, name); err == nil {
			return tool, nil
		}
	}
	return s.find(ctx, caller, "invoke", name)
}

func checkKey(key string) error {
	if key == "" {
		return errNoKey
	}
	return problem.Name("idempotencyKey", key)
}

func (s *Service) command(ctx context.Context, caller access.Caller, in contracts.Invocation, user User) (contracts.CapabilityResult, error) {
	terms := write.Terms{Key: in.IdempotencyKey, Wait: outcomeWait}
	c, repeated, err := s.Writes.Propose(ctx, caller, contracts.PrepareRequest{Tool: in.CapabilityCode, Arguments: in.Arguments}, terms)
	if err != nil {
		return contracts.CapabilityResult{}, err
	}
	result := resultOf(c)
	if c.State == contracts.StatePrepared {
		result, err = consent{Service: s, caller: caller, terms: terms, repeated: repeated}.seek(ctx, c, user)
	}
	result.IdempotentHit = repeated
	return result, err
}
