// Package signin begins and ends visits, and clears up what an ended one leaves behind.
package signin

import (
	"context"
	"log/slog"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/write"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/visit"
)

// Service holds the use cases.
type Service struct {
	Gate   *access.Gate
	Writes *write.Service
	Logger *slog.Logger
}

// In mints a user's token, which ends any other user's visit at its device.
func (s Service) In(ctx context.Context, caller access.Caller, request contracts.TokenRequest) (contracts.Token, error) {
	token, ended, err := s.Gate.Mint(ctx, caller, request)
	if err == nil && ended != nil {
		s.clearUp(ctx, caller.Tenant, ended)
	}
	return token, err
}

// Out ends the caller's visit.
func (s Service) Out(ctx context.Context, caller access.Caller) error {
	ended, err := s.Gate.Leave(ctx, caller)
	if err == nil {
		s.clearUp(ctx, caller.Tenant, ended)
	}
	return err
}

// clearUp may fail without harm: what it leaves can no longer be confirmed, and expires.
func (s Service) clearUp(ctx context.Context, tenant string, ended *visit.Ended) {
	if err := s.Writes.RejectLeftBehind(context.WithoutCancel(ctx), tenant, ended); err != nil {
		s.Logger.Warn("an ended visit's commands were left to expire", "visitId", ended.ID, "error", err)
	}
}
