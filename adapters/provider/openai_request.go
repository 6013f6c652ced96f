package provider

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/model"
)

type chatRequest struct {
	Model               string        `json:"model"`
	Messages            []chatMessage `json:"messages"`
	Tools               []chatTool    `json:"tools,omitempty"`
	Stream              bool          `json:"stream"`
	StreamOptions       streamOptions `json:"stream_options"`
	Temperature         *float64      `json:"temperature,omitzero"`
	TopP                *float64      `json:"top_p,omitzero"`
	MaxTokens           int           `json:"max_tokens,omitzero"`
	MaxCompletionTokens int           `json:"max_completion_tokens,omitzero"`
}

type streamOptions struct {
	IncludeUsage bool `json:"include_usage"`
}

type chatMessage struct {
	Role     model.Role `json:"role"`
	Content  string     `json:"content"`
	Thinking string     `json:"reasoning_content,omitzero"`
	Calls    []chatTool `json:"tool_calls,omitempty"`
	CallID   string     `json:"tool_call_id,omitzero"`
}

// chatTool is a tool that is offered, or a call of one.
type chatTool struct {
	ID       string       `json:"id,omitzero"`
	Type     string       `json:"type"`
	Function chatFunction `json:"function"`
}

type chatFunction struct {
	Name        string         `json:"name"`
	Description string         `json:"description,omitzero"`
	Parameters  jsontext.Value `json:"parameters,omitzero"`
	Arguments   string         `json:"arguments,omitzero"`
}

func (c *Client) newChatRequest(request model.Request, names toolNames) chatRequest {
	chat := chatRequest{Model: request.Model, Stream: true, StreamOptions: streamOptions{IncludeUsage: true}}
	chat.Temperature, chat.TopP = request.Parameters.Temperature, request.Parameters.TopP
	if c.provider.LimitField == catalog.MaxCompletionTokens {
		chat.MaxCompletionTokens = request.Parameters.MaxOutputTokens
	} else {
		chat.MaxTokens = request.Parameters.MaxOutputTokens
	}
	for _, message := range request.Messages {
		chat.Messages = append(chat.Messages, newChatMessage(message, names))
	}
	for _, tool := range request.Tools {
		function := chatFunction{Name: names.onWire(tool.Name), Description: tool.Description, Parameters: tool.Input}
		chat.Tools = append(chat.Tools, chatTool{Type: "function", Function: function})
	}
	return chat
}

func newChatMessage(message model.Message, names toolNames) chatMessage {
	chat := chatMessage{Role: message.Role, Content: message.Text, CallID: message.CallID}
	for _, call := range message.Calls {
		// Some servers parse the arguments of earlier calls, and would refuse the very request that asks for a repair.
		if arguments := jsontext.Value(call.Arguments); arguments.Kind() != '{' || !arguments.IsValid() {
			call.Arguments = noArguments
		}
		function := chatFunction{Name: names.onWire(call.Name), Arguments: call.Arguments}
		chat.Calls, chat.Thinking = append(chat.Calls, chatTool{ID: call.ID, Type: "function", Function: function}), message.Thinking
	}
	return chat
}
