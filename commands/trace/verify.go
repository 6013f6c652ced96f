package trace

import (
	"context"
	"encoding/hex"
	"errors"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/eventstore"
)

// Verify recomputes the whole log's hash chain.
func (s Service) Verify(ctx context.Context, caller access.Caller) (contracts.Verification, error) {
	attempt := access.Attempt{Caller: caller, Operation: "verify", Need: identity.Need{Scope: catalog.ScopeAdmin}}
	if err := s.Gate.Act(ctx, &attempt, func(*journal.Unit, identity.Authority) error { return nil }); err != nil {
		return contracts.Verification{}, err
	}
	head, err := s.Store.Verify(ctx)
	if broken, ok := errors.AsType[*eventstore.BrokenError](err); ok {
		err = contracts.NewProblem(contracts.CodeChainBroken, broken.Error())
	}
	return contracts.Verification{Position: head.Position, Hash: hex.EncodeToString(head.Hash)}, err
}
