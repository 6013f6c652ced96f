package turn

import (
	"context"
	"strings"
	"unicode"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/gateway"
	"github.com/countersign-engine/countersign/commands/task"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/choice"
)

func (s *Service) screen(scene task.Scene, turn uuid.UUID) gateway.Screen {
	return gateway.Screen{Reads: s.Tasks.Reads, Caller: scene.Caller, Authority: scene.Authority, Turn: turn}
}

// callForModel is the one way by which a tool's result reaches a provider.
func (s *Service) callForModel(ctx context.Context, scene task.Scene, turn uuid.UUID, tool string, arguments []byte) (contracts.CallResult, error) {
	screen := s.screen(scene, turn)
	if err := screen.Arguments(arguments); err != nil {
		return contracts.CallResult{}, err
	}
	answer, err := s.Tasks.CallAsAgent(ctx, scene, tool, arguments)
	return screen.Result(ctx, tool, answer, err)
}

// hasFreeText is false if every word is from a closed list or names a candidate. The reader passes over characters
// that have no width, and those can spell anything.
func hasFreeText(text string, intent choice.Intent) bool {
	closed := text == "" || intent == choice.Pick || intent == choice.Confirm || intent == choice.Reject || intent == choice.Assent
	return !closed || strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Cf, r) })
}
