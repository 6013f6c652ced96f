package provider

import (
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

// decode replaces the chunk and keeps its memory, since an answer can have a frame for every token.
func (c *chunk) decode(data []byte) error {
	*c = chunk{Choices: c.Choices[:0]}
	return json.Unmarshal(data, c, lenient)
}

func (c *chunk) failed() bool { return present(c.Error) || c.Object == "error" }

func tokens(counted float64) int { return int(min(max(counted, 0), maxTokens)) }

func capped(sum model.Usage) model.Usage {
	return model.Usage{InputTokens: min(sum.InputTokens, maxTokens), OutputTokens: min(sum.OutputTokens, maxTokens)}
}
