// Package model describes one exchange with a language model, whatever its provider.
package model

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/catalog"
)

// Request asks a provider for one reply.
type Request struct {
	Provider *catalog.Provider
	Egress   *catalog.Egress
	Model    string
	// Messages begin with the system's, and end with the user's or with tool results.
	Messages []Message
	// Tools are all that the model may ask for. They only read.
	Tools []Tool
	Trace uuid.UUID
	// Turn names the run, for a provider that keeps its own state.
	Turn uuid.UUID
	// CallbackToken and TaskState are for a provider that runs tools itself, by calling back.
	CallbackToken string
	TaskState     jsontext.Value
}

// Role is who a message is from.
type Role string

// The roles.
const (
	System     Role = "system"
	User       Role = "user"
	Assistant  Role = "assistant"
	ToolResult Role = "tool"
)

// Message is one part of a prompt.
type Message struct {
	Role Role   `json:"role"`
	Text string `json:"text,omitzero"`
	// Thinking goes back to the provider with the Calls that it led to. It never goes to a terminal.
	Thinking string `json:"-"`
	Calls    []Call `json:"calls,omitempty"`
	// CallID is the call that a tool result answers.
	CallID string `json:"callId,omitzero"`
}

// Tool is a tool as a model sees it.
type Tool struct {
	Name, Description string
	Input             jsontext.Value
}

// Call is a model's request for a tool. Nothing in it has been checked: the name may be any, and the arguments any text.
type Call struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// Reply is what a model said. After a failure, it holds what came before that.
type Reply struct {
	Text, Thinking string
	Calls          []Call
	Usage          Usage
}

// Usage counts tokens. It is zero if the provider gave no counts.
type Usage struct {
	InputTokens  int `json:"inputTokens"`
	OutputTokens int `json:"outputTokens"`
}

// Plus adds two counts.
func (u Usage) Plus(other Usage) Usage {
	return Usage{u.InputTokens + other.InputTokens, u.OutputTokens + other.OutputTokens}
}

// Code is the stable name of a way in which a provider fails.
type Code string

// The codes.
const (
	Unreachable Code = "PROVIDER_UNREACHABLE"
	// Unauthorized means that the provider refused the key, or that its account has no credit.
	Unauthorized Code = "PROVIDER_UNAUTHORIZED"
	RateLimited  Code = "PROVIDER_RATE_LIMITED"
	TimedOut     Code = "PROVIDER_TIMEOUT"
	// Broken means a stream that was cut, malformed or too large.
	Broken   Code = "PROVIDER_BROKEN_STREAM"
	Filtered Code = "PROVIDER_FILTERED"
	// Truncated means that the model ran out of room before it finished.
	Truncated Code = "PROVIDER_TRUNCATED"
	Failed    Code = "PROVIDER_FAILED"
)

// Error is a provider's failure. It quotes no endpoint, key or body, so it is safe to show and to log.
type Error struct {
	Code Code
	// Status is the HTTP status, if there was one.
	Status     int
	RetryAfter time.Duration
}

func (e *Error) Error() string { return "the model provider failed: " + string(e.Code) }
