package contracts

import "encoding/json"

// MCPVersion is the one revision of the Model Context Protocol that /mcp speaks.
const MCPVersion = "2025-06-18"

// The tools of /mcp.
const (
	CapabilityPing     = "capability.ping"
	CapabilitySearch   = "capability.search"
	CapabilityDescribe = "capability.describe"
	CapabilityInvoke   = "capability.invoke"
)

// The error codes that only /mcp gives. It also gives those of a Problem, and of a command that has failed.
const (
	ErrorElicitationRequired = "ELICITATION_REQUIRED"
	ErrorNotConfirmed        = "NOT_CONFIRMED"
	ErrorAwaitingUser        = "AWAITING_CONFIRMATION"
	ErrorStillRunning        = "STILL_RUNNING"
	ErrorOutcomeUnknown      = "OUTCOME_UNKNOWN"
)

// CapabilityResult is the answer of every MCP tool, whether or not it succeeded.
type CapabilityResult struct {
	RequestID string `json:"requestId"`
	// ErrorCode is empty for a success.
	ErrorCode string `json:"errorCode"`
	// IdempotentHit means that an earlier request with this key made the command.
	IdempotentHit bool   `json:"idempotentHit"`
	State         State  `json:"state,omitempty"`
	CommandID     string `json:"commandId,omitempty"`
	TraceID       string `json:"traceId"`
	Message       string `json:"message"`
	// Result is the tool's answer for an invocation, a CapabilityList for a search, and a Capability for a description.
	Result json.RawMessage `json:"result,omitempty"`
}

// Capability is a catalog tool as an MCP host sees it. A search leaves out the schema.
type Capability struct {
	CapabilityCode string `json:"capabilityCode"`
	Description    string `json:"description"`
	Version        string `json:"version"`
	Risk           string `json:"risk"`
	// Behavior is READ or WRITE.
	Behavior    string          `json:"behavior"`
	SourceType  string          `json:"sourceType"`
	Operation   string          `json:"operation"`
	SourceKey   string          `json:"sourceKey"`
	ObjectCode  string          `json:"objectCode,omitempty"`
	InputSchema json.RawMessage `json:"inputSchema,omitempty"`
}

// CapabilityList is one page of a search, best match first.
type CapabilityList struct {
	Items      []Capability `json:"items"`
	NextCursor string       `json:"nextCursor,omitempty"`
}

// CapabilityQuery is the input of capability.search. An empty query matches all.
type CapabilityQuery struct {
	Query  string `json:"query,omitempty"`
	Limit  int    `json:"limit,omitempty"`
	Cursor string `json:"cursor,omitempty"`
}

// CapabilityName is the input of capability.describe.
type CapabilityName struct {
	CapabilityCode string `json:"capabilityCode"`
}

// Invocation is the input of capability.invoke.
type Invocation struct {
	CapabilityCode string          `json:"capabilityCode"`
	Arguments      json.RawMessage `json:"arguments,omitempty"`
	Version        string          `json:"version,omitempty"`
	RecordID       string          `json:"recordId,omitempty"`
	IdempotencyKey string          `json:"idempotencyKey,omitempty"`
}
