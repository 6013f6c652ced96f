package turn

import (
	"cmp"
	"context"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/conversation"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/task"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/turn"
)

// CallBack runs one of the agent's L0 tools for a provider that holds a running turn's token. The call belongs
// to that turn's conversation and trace, whatever the request says.
func (s *Service) CallBack(ctx context.Context, token, tool string, in contracts.CallRequest) (contracts.CallResult, error) {
	pass, err := s.Gate.Redeem(access.ToCallBack, token)
	if err != nil {
		return contracts.CallResult{}, err
	}
	var scene task.Scene
	attempt := access.Attempt{Caller: access.Caller{Principal: pass.Principal, Trace: pass.Trace, Channel: "call-back"}, Operation: "call back", Need: conversation.ToTalk}
	err = s.Gate.Act(ctx, &attempt, func(u *journal.Unit, authority identity.Authority) (err error) {
		e, err := s.turns.Load(ctx, u, pass.Turn)
		if err != nil || e.State.State != turn.Running || e.State.Answer != nil {
			return cmp.Or(err, identity.ErrUnauthenticated)
		}
		scene, err = s.Tasks.EnterWithAgent(ctx, u, &attempt, authority, e.State.Start.Conversation)
		return err
	})
	if err != nil {
		return contracts.CallResult{}, err
	}
	if err := s.screen(scene, pass.Turn).CheckOutput(ctx, string(in.Arguments)); err != nil {
		return contracts.CallResult{}, err
	}
	return s.callForModel(ctx, scene, pass.Turn, tool, in.Arguments)
}
