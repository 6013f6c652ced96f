package usage

import (
	"unicode/utf8"

	"github.com/countersign-engine/countersign/domain/model"
)

const (
	// The tokens that a chat template can add to a request, and to each message, call and tool in it.
	requestOverhead = 64
	partOverhead    = 16
	// toolsOverhead is the template's own account of how tools are called.
	toolsOverhead = 512
	asciiPerToken = 4
)

// Most bounds what a request can use. No tokenizer makes more than one token of a byte.
func Most(request model.Request) model.Usage {
	input := requestOverhead
	if len(request.Tools) > 0 {
		input += toolsOverhead
	}
	input += sum(request.Messages, request.Tools, func(text string) int { return len(text) }, partOverhead)
	return model.Usage{InputTokens: input, OutputTokens: request.Parameters.MaxOutputTokens}
}

// Count is what an attempt is charged. Some providers count the prompt as they begin and the reply only as they end,
// so an unfinished reply can have half a count.
func Count(request model.Request, reply model.Reply, finished bool) (used model.Usage, estimated bool) {
	used = reply.Usage
	switch {
	case !reply.Taken:
	case used.Total() == 0:
		return estimate(request, reply), true
	case !finished && used.OutputTokens == 0:
		used.OutputTokens = estimate(request, reply).OutputTokens
	}
	return used, used != reply.Usage
}

// estimate guesses what a provider would have counted, within what was reserved.
func estimate(request model.Request, reply model.Reply) model.Usage {
	said := []model.Message{{Text: reply.Text, Thinking: reply.Thinking, Calls: reply.Calls}}
	return model.Usage{
		InputTokens:  sum(request.Messages, request.Tools, likelyTokens, partOverhead/4),
		OutputTokens: min(sum(said, nil, likelyTokens, 0), request.Parameters.MaxOutputTokens),
	}
}

func sum(messages []model.Message, tools []model.Tool, tokens func(string) int, overhead int) (total int) {
	for _, message := range messages {
		total += overhead + tokens(message.Text) + tokens(message.Thinking) + tokens(message.CallID)
		for _, call := range message.Calls {
			total += overhead + tokens(call.ID) + tokens(call.Name) + tokens(call.Arguments)
		}
	}
	for _, tool := range tools {
		total += overhead + tokens(tool.Name) + tokens(tool.Description) + tokens(string(tool.Input))
	}
	return total
}

// likelyTokens takes four ASCII characters, or one of any other script, for a token.
func likelyTokens(text string) int {
	var ascii, other int
	for _, r := range text {
		if r < utf8.RuneSelf {
			ascii++
		} else {
			other++
		}
	}
	return other + (ascii+asciiPerToken-1)/asciiPerToken
}
