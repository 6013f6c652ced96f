package provider

import (
	"cmp"
	"context"
	"net/http"

	"github.com/go-json-experiment/json"

	"github.com/countersign-engine/countersign/domain/model"
)

// badEndings are the finish reasons after which nothing that the model asked for may be run.
var badEndings = map[string]model.Code{
	"length":                       model.Truncated,
	"model_length":                 model.Truncated,
	"content_filter":               model.Filtered,
	"sensitive":                    model.Filtered,
	"error":                        model.Failed,
	"abort":                        model.Failed,
	"network_error":                model.Failed,
	"insufficient_system_resource": model.Failed,
}

func (c *Client) completeOpenAI(ctx context.Context, request model.Request, onText func(string)) (model.Reply, error) {
	names := nameTools(request.Tools)
	body, err := json.Marshal(c.newChatRequest(request, names), lenient)
	if err != nil {
		return model.Reply{}, &model.Error{Code: model.Failed}
	}
	said := &transcript{onText: onText}
	answer := &openAIAnswer{words: words{said: said}}
	err = c.exchange(ctx, request, body, answer, said)
	reply := said.reply(answer.usage)
	if err == nil {
		reply.Calls = answer.calls.finish(names)
	}
	return reply, err
}

// openAIAnswer is the format of OpenAI and of the servers that imitate it.
type openAIAnswer struct {
	words
	latest       chunk
	calls        calls
	usage        model.Usage
	finishReason string
}

func (a *openAIAnswer) frame(kind string, data []byte) (last bool, failure model.Code) {
	switch {
	case kind == errorEvent:
		return true, classify(data, http.StatusOK)
	case string(data) == doneMark:
		return true, ""
	case len(data) == 0 || kind == "ping":
		return false, ""
	default:
		return false, a.chunk(data, false)
	}
}

func (a *openAIAnswer) whole(body []byte) model.Code { return a.chunk(body, true) }

func (a *openAIAnswer) chunk(data []byte, whole bool) model.Code {
	c := &a.latest
	if c.decode(data) != nil {
		return model.Broken
	}
	if c.failed() || whole && len(c.Choices) == 0 {
		return classify(data, http.StatusOK)
	}
	// Usage that comes on every chunk is a running total.
	if c.Usage != nil && c.Usage.Input+c.Usage.Output > 0 {
		a.usage = model.Usage{InputTokens: tokens(c.Usage.Input), OutputTokens: tokens(c.Usage.Output)}
	}
	if len(c.Choices) == 0 {
		return ""
	}
	first := c.Choices[0]
	if whole && first.Message != nil {
		// A body that parses was not cut short.
		first.Delta, first.FinishReason = *first.Message, cmp.Or(first.FinishReason, "stop")
		for i := range first.Delta.Calls {
			first.Delta.Calls[i].Index = &i
		}
	}
	if badEndings[a.finishReason] == "" {
		a.finishReason = cmp.Or(first.FinishReason, a.finishReason)
	}
	return cmp.Or(a.take(first.Delta), a.takeCalls(first.Delta.Calls))
}

func (a *openAIAnswer) takeCalls(deltas []callDelta) model.Code {
	for _, d := range deltas {
		grew, fits := a.calls.take(d)
		if !fits {
			return model.Broken
		}
		if grew {
			a.said.silence.restart()
		}
	}
	return ""
}

// verdict needs a finish reason, since some servers fail by just ending the stream.
func (a *openAIAnswer) verdict() model.Code {
	if a.finishReason == "" {
		return model.Broken
	}
	return badEndings[a.finishReason]
}
