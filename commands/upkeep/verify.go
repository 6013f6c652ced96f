package upkeep

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/custody"
	"github.com/countersign-engine/countersign/domain/document"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/eventstore"
)

var excuses = eventstore.Excuses{
	Erasure: identity.TypeErased, Retention: new(custody.Blanked).Name().Type, Perishable: custody.Perishable, Shredding: command.TypeCommentErased,
	Superseded: document.Kind,
}

// Verify recomputes the whole log's hash chain, and compares it with the checkpoints. A finding is an error,
// so that no caller can overlook it.
func (s Service) Verify(ctx context.Context, caller access.Caller, request contracts.VerificationRequest) (none contracts.Verification, err error) {
	if err := s.administer(ctx, caller, "verify"); err != nil {
		return none, err
	}
	kept, err := parseCheckpoints(request.Checkpoints)
	if err != nil {
		return none, err
	}
	head, err := s.Store.Head(ctx)
	found := contracts.Verification{Position: head.Position, Hash: hex.EncodeToString(head.Hash)}
	if err == nil && !request.SkipChain {
		found.Findings, err = CheckChain(ctx, s.Store)
	}
	if err == nil {
		err = s.compare(ctx, kept, &found)
	}
	if err != nil || len(found.Findings) == 0 {
		return found, err
	}
	var details []string
	for _, finding := range found.Findings {
		details = append(details, finding.Detail)
	}
	broken := contracts.NewProblem(contracts.CodeChainBroken, strings.Join(details, "; "))
	broken.Verification = &found
	return none, broken
}

// CheckChain finds what the log shows of itself, with no checkpoint.
func CheckChain(ctx context.Context, store *eventstore.Store) ([]contracts.Finding, error) {
	_, err := store.Verify(ctx)
	if broken, ok := errors.AsType[*eventstore.BrokenError](err); ok {
		finding := contracts.Finding{Kind: contracts.FindingAltered, From: broken.Position, To: broken.Position, Detail: broken.Error()}
		if broken.Missing > 0 {
			finding.Kind, finding.To = contracts.FindingRemoved, broken.Position+broken.Missing-1
		}
		return []contracts.Finding{finding}, nil
	} else if err != nil {
		return nil, err
	}
	count, first, err := store.Unaccounted(ctx, excuses)
	if err != nil || count == 0 {
		return nil, err
	}
	return []contracts.Finding{{
		Kind: contracts.FindingContentMissing, From: first, To: first,
		Detail: fmt.Sprintf("the content at position %d is gone, and no erasure or retention accounts for it (%d in all)", first, count),
	}}, nil
}
