package upkeep

import (
	"context"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/contracts"
)

// StartRebuild has the nodes rebuild the projections from the log, unless they are doing so already.
func (s Service) StartRebuild(ctx context.Context, caller access.Caller) (none contracts.Rebuild, err error) {
	if err := s.administer(ctx, caller, "rebuild"); err != nil {
		return none, err
	}
	return s.Views.StartRebuild(ctx)
}

// Rebuild returns the progress of the latest rebuild.
func (s Service) Rebuild(ctx context.Context, caller access.Caller) (none contracts.Rebuild, err error) {
	if err := s.administer(ctx, caller, "read rebuild"); err != nil {
		return none, err
	}
	return s.Views.Rebuild(ctx)
}
