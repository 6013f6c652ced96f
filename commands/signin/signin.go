// Package signin begins and ends visits, and clears up what an ended one leaves behind.
package signin

import (
	"context"
	"errors"
	"log/slog"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/turn"
	"github.com/countersign-engine/countersign/commands/write"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/visit"
)

// Service holds the use cases.
type Service struct {
	Gate   *access.Gate
	Writes *write.Service
	Turns  *turn.Service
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

// clearUp may fail without harm: a command that it leaves can no longer be confirmed, and a turn can add no frame.
func (s Service) clearUp(ctx context.Context, tenant string, ended *visit.Ended) {
	ctx = context.WithoutCancel(ctx)
	if err := errors.Join(s.Turns.CloseVisit(ctx, tenant, ended), s.Writes.RejectLeftBehind(ctx, tenant, ended)); err != nil {
		s.Logger.Warn("an ended visit was not fully cleared up", "visitId", ended.ID, "error", err)
	}
}
