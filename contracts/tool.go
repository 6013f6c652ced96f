package contracts

import "encoding/json"

// Tool is a catalog entry as its callers see it.
type Tool struct {
	Name        string          `json:"name"`
	Risk        string          `json:"risk" enum:"L0,L1,L2"`
	Description string          `json:"description"`
	Input       json.RawMessage `json:"input" doc:"The JSON Schema of its arguments."`
}

// ToolList is every tool that the caller may use.
type ToolList struct {
	Items []Tool `json:"items"`
}

// CallRequest asks for a read.
type CallRequest struct {
	Arguments      json.RawMessage `json:"arguments,omitempty" doc:"An object that fits the tool's input schema. Empty by default."`
	ConversationID string          `json:"conversationId,omitempty" maxLength:"256"`
}

// CallResult is the answer to a read.
type CallResult struct {
	Result   json.RawMessage `json:"result"`
	Snapshot *Snapshot       `json:"snapshot,omitempty" doc:"The candidates, if the tool is the search of a task in the conversation."`
	TraceID  string          `json:"traceId"`
}
