// Package capability offers the catalog's tools to a model that the engine does not run: it finds, describes and
// invokes them, through the same reads and commands as any other caller.
package capability

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"sync/atomic"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/commands/read"
	"github.com/countersign-engine/countersign/commands/write"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/identity"
)

// Service holds the use cases. It must not be copied.
type Service struct {
	Gate   *access.Gate
	Reads  read.Service
	Writes *write.Service

	words     atomic.Pointer[vocabulary]
	questions questions
}

// Admit checks that the caller's credential still counts. If it does, and invalid is not nil, that is recorded
// as the operation's refusal.
func (s *Service) Admit(ctx context.Context, caller access.Caller, operation string, invalid error) error {
	attempt := access.Attempt{Caller: caller, Operation: operation}
	return s.Gate.Allow(ctx, attempt, invalid)
}

// Screen is Admit ahead of another use case, which will check for itself. It asks the log only if this
// node's caches speak against the caller.
func (s *Service) Screen(ctx context.Context, caller access.Caller, operation string) error {
	if _, ok := s.Gate.Presume(ctx, caller.Principal); ok {
		return nil
	}
	return s.Admit(ctx, caller, operation, nil)
}

// Describe returns a tool that the caller may use, with its schema.
func (s *Service) Describe(ctx context.Context, caller access.Caller, name contracts.CapabilityName) (contracts.Capability, error) {
	tool, err := s.find(ctx, caller, "describe", name.CapabilityCode)
	if err != nil {
		return contracts.Capability{}, err
	}
	described := view(tool)
	described.InputSchema = json.RawMessage(tool.Input.JSON())
	return described, nil
}

func (s *Service) find(ctx context.Context, caller access.Caller, operation, name string) (tool *catalog.Tool, err error) {
	attempt := access.Attempt{Caller: caller, Operation: operation, Need: read.ToUseTools(caller), Tool: name}
	err = s.Gate.Act(ctx, &attempt, func(_ *journal.Unit, authority identity.Authority) (err error) {
		tool, err = authority.Tool(caller.Principal, name)
		return cmp.Or(problem.Required("capabilityCode", name), err)
	})
	return tool, err
}

func view(tool *catalog.Tool) contracts.Capability {
	behavior := "WRITE"
	if tool.Risk == catalog.L0 {
		behavior = "READ"
	}
	return contracts.Capability{
		CapabilityCode: tool.Name, Description: tool.Description, Version: tool.Digest, Risk: string(tool.Risk), Behavior: behavior,
		SourceType: strings.ToUpper(string(tool.Source.Type)), Operation: cmp.Or(string(tool.Source.Operation), behavior),
		SourceKey: tool.Source.Key, ObjectCode: tool.Source.Object,
	}
}
