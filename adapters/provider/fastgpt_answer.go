package provider

import (
	"net/http"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/countersign-engine/countersign/domain/model"
)

// maxSteps bounds the events that show progress without adding to the text.
const maxSteps = 100_000

// fastGPTAnswer is the format of FastGPT with detail on.
type fastGPTAnswer struct {
	words
	latest chunk
	usage  model.Usage
	steps  int
	// ended means that FastGPT itself has said that the run is over.
	ended, nodeFailed bool
}

// frame knows no last event, since v1 may send its node results after [DONE].
func (a *fastGPTAnswer) frame(kind string, data []byte) (last bool, failure model.Code) {
	switch kind {
	case errorEvent:
		a.ended = true
		return true, classify(data, http.StatusOK)
	case "", "answer", "fastAnswer":
		return false, a.answer(data)
	case "interactive":
		return false, a.question(data)
	case "flowResponses":
		return false, a.results(data)
	case "flowNodeResponse":
		return false, a.results(slices.Concat([]byte("["), data, []byte("]")))
	case "flowNodeStatus", "toolCall", "toolParams", "toolResponse":
		return false, a.step()
	}
	return false, ""
}

func (a *fastGPTAnswer) answer(data []byte) model.Code {
	switch c := &a.latest; {
	case string(data) == doneMark:
		a.ended = true
	case len(data) == 0:
	case c.decode(data) != nil:
		return model.Broken
	case c.failed():
		return classify(data, http.StatusOK)
	case len(c.Choices) > 0:
		return a.take(c.Choices[0].Delta)
	}
	return ""
}

func (a *fastGPTAnswer) question(data []byte) model.Code {
	var p part
	if json.Unmarshal(data, &p, lenient) != nil {
		return model.Broken
	}
	return a.takePart(p)
}

func (a *fastGPTAnswer) step() model.Code {
	if a.steps++; a.steps > maxSteps {
		return model.Broken
	}
	a.said.silence.restart()
	return ""
}

func (a *fastGPTAnswer) results(list []byte) model.Code {
	var nodes []nodeResult
	if json.Unmarshal(list, &nodes, lenient) != nil {
		return model.Broken
	}
	a.count(nodes)
	return a.step()
}

func (a *fastGPTAnswer) count(nodes []nodeResult) {
	for _, node := range nodes {
		a.usage, a.nodeFailed = capped(a.usage.Plus(node.usage())), a.nodeFailed || node.failedTheRun()
	}
}

func (a *fastGPTAnswer) whole(body []byte) model.Code {
	var c struct {
		chunk `json:",inline"`
		Nodes []nodeResult `json:"responseData"`
	}
	if json.Unmarshal(body, &c, lenient) != nil {
		return model.Broken
	}
	a.ended = true
	a.count(c.Nodes)
	if c.failed() || len(c.Choices) == 0 || c.Choices[0].Message == nil {
		return classify(body, http.StatusOK)
	}
	return a.take(*c.Choices[0].Message)
}

func (a *fastGPTAnswer) verdict() model.Code {
	switch {
	case a.nodeFailed:
		return model.Failed
	case !a.ended:
		return model.Broken
	}
	return ""
}
