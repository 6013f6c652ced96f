package task

import (
	"context"
	"encoding/json"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/expression"
	"github.com/countersign-engine/countersign/projections"
)

var errNoView = contracts.NewProblem(contracts.CodeInvalidArgument, "the presentation's expression does not fit these candidates")

// Presentation returns the rules for a view of the scene's snapshot, or nil if its task has none.
func (s Scene) Presentation() *catalog.Presentation {
	if rules := s.Agent.Task(s.Board.Active().Name); rules != nil {
		return rules.Presentation
	}
	return nil
}

// Render makes the view of the scene's snapshot. It reads the scene, and can change no task and no command.
func (s *Service) Render(ctx context.Context, scene Scene) (contracts.Presentation, error) {
	rules, shown := scene.Presentation(), projections.SnapshotView(scene.Snapshot)
	presentation := contracts.Presentation{ResultRef: shown.ResultRef, ResultVersion: shown.ResultVersion}
	values, err := expression.Bind(map[string]jsontext.Value{
		"candidates": projections.Wire(shown.Candidates), "relaxed": projections.Wire(shown.Relaxed), "criteria": jsontext.Value(shown.Criteria),
	})
	if err != nil {
		return presentation, errNoView
	}
	values["language"] = expression.Text(string(scene.Voice().Language))
	view, err := rules.View.JSON(values)
	if err != nil {
		return presentation, errNoView
	}
	if presentation.View = json.RawMessage(view); rules.Tool == nil {
		return presentation, nil
	}
	rendered, err := s.Reads.Call(ctx, scene.Caller, rules.Tool.Name, contracts.CallRequest{Arguments: presentation.View, ConversationID: shown.ConversationID})
	presentation.View = rendered.Result
	return presentation, err
}
