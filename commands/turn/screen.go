package turn

import (
	"context"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/gateway"
	"github.com/countersign-engine/countersign/commands/task"
	"github.com/countersign-engine/countersign/contracts"
)

func (s *Service) screen(scene task.Scene, turn uuid.UUID) gateway.Screen {
	return gateway.Screen{Reads: s.Tasks.Reads, Caller: scene.Caller, Authority: scene.Authority, Turn: turn}
}

// callForModel is the one way by which a tool's result reaches a provider.
func (s *Service) callForModel(ctx context.Context, scene task.Scene, turn uuid.UUID, tool string, arguments []byte) (contracts.CallResult, error) {
	answer, err := s.Tasks.CallAsAgent(ctx, scene, tool, arguments)
	return s.screen(scene, turn).Result(ctx, tool, answer, err)
}
