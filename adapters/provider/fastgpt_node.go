package provider

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign-engine/countersign/domain/model"
)

// nodeResult is what one node of the app did. A node that is reported again gives only what it has added.
type nodeResult struct {
	ParentID       string         `json:"parentId"`
	Input          float64        `json:"inputTokens"`
	Output         float64        `json:"outputTokens"`
	ToolCallInput  float64        `json:"toolCallInputTokens"`
	ToolCallOutput float64        `json:"toolCallOutputTokens"`
	Error          jsontext.Value `json:"error"`
	ErrorText      jsontext.Value `json:"errorText"`
	ErrorCaptured  jsontext.Value `json:"errorCaptured"`
	Children       []nodeResult   `json:"childrenResponses"`
	Tools          []nodeResult   `json:"toolDetail"`
	Plugins        []nodeResult   `json:"pluginDetail"`
	Loops          []nodeResult   `json:"loopDetail"`
	LoopRuns       []nodeResult   `json:"loopRunDetail"`
	Parallel       []nodeResult   `json:"parallelDetail"`
}

func (n nodeResult) usage() model.Usage {
	sum := model.Usage{InputTokens: tokens(n.Input + n.ToolCallInput), OutputTokens: tokens(n.Output + n.ToolCallOutput)}
	for _, child := range slices.Concat(n.Children, n.Tools, n.Plugins, n.Loops, n.LoopRuns, n.Parallel) {
		sum = sum.Plus(child.usage())
	}
	return sum
}

// failedTheRun overlooks a nested node, such as a refused call-back, since its parent goes on to answer.
func (n nodeResult) failedTheRun() bool {
	return n.ParentID == "" && (present(n.Error) || present(n.ErrorText)) && !present(n.ErrorCaptured)
}
