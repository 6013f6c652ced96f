package provider

import (
	"cmp"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign-engine/countersign/domain/model"
)

// maxTokens keeps an absurd count from overflowing a sum.
const maxTokens = 1 << 30

// chunk is a frame of a chat completion, or a whole one. Both formats carry their text in it.
type chunk struct {
	Choices []choice `json:"choices"`
	Usage   *struct {
		Input  float64 `json:"prompt_tokens"`
		Output float64 `json:"completion_tokens"`
	} `json:"usage"`
	Error  jsontext.Value `json:"error"`
	Object string         `json:"object"`
}

type choice struct {
	Delta        delta  `json:"delta"`
	Message      *delta `json:"message"`
	FinishReason string `json:"finish_reason"`
}

type delta struct {
	// Content is a string, or a list of parts.
	Content          jsontext.Value `json:"content"`
	Refusal          jsontext.Value `json:"refusal"`
	ReasoningContent jsontext.Value `json:"reasoning_content"`
	Reasoning        jsontext.Value `json:"reasoning"`
	Calls            []callDelta    `json:"tool_calls"`
}

// part is an element of a list of content. FastGPT puts its text one level further down.
type part struct {
	Type        string         `json:"type"`
	Text        jsontext.Value `json:"text"`
	Interactive *interactive   `json:"interactive"`
}

func (c chunk) failed() bool { return present(c.Error) || c.Object == "error" }

func tokens(counted float64) int { return int(min(max(counted, 0), maxTokens)) }

// words passes the text of deltas to a transcript.
type words struct {
	said           *transcript
	text, thinking fragments
}

func (w *words) take(d delta) model.Code {
	// A server that fills both fields puts the same in each.
	thinking := d.ReasoningContent
	if !present(thinking) {
		thinking = d.Reasoning
	}
	if failure := w.said.think(w.thinking.next(thinking)); failure != "" {
		return failure
	}
	if d.Content.Kind() == '[' {
		return w.takeParts(d.Content)
	}
	return w.said.say(w.text.next(d.Content) + textOf(d.Refusal))
}

func (w *words) takeParts(list jsontext.Value) model.Code {
	var parts []part
	if json.Unmarshal(list, &parts, lenient) != nil {
		return model.Broken
	}
	for _, p := range parts {
		if failure := w.takePart(p); failure != "" {
			return failure
		}
	}
	return ""
}

func (w *words) takePart(p part) model.Code {
	if p.Interactive != nil {
		return p.Interactive.ask(w.said)
	}
	if p.Type != "" && p.Type != "text" {
		return ""
	}
	var nested struct {
		Content string `json:"content"`
	}
	_ = json.Unmarshal(p.Text, &nested, lenient) // It fails for plain text.
	return w.said.say(cmp.Or(nested.Content, w.text.next(p.Text)))
}
