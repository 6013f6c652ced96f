// Package model describes one exchange with a language model, whatever its provider.
package model

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
)

// Request asks a provider for one reply.
type Request struct {
	Model      string
	Parameters Parameters
	// Messages begin with the system's, and end with the user's or with tool results.
	Messages []Message
	// Tools are all that the model may ask for. They only read.
	Tools []Tool
	Trace uuid.UUID
	// Turn names the run, for a provider that keeps its own state.
	Turn uuid.UUID
	// Attempt is the stream that records this try.
	Attempt uuid.UUID
	// CallbackToken and TaskState are for a provider that runs tools itself, by calling back.
	CallbackToken string
	TaskState     jsontext.Value
}

// Parameters tune a reply. One that is zero is left to the provider.
type Parameters struct {
	Temperature, TopP *float64
	MaxOutputTokens   int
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
	// Taken means that the request was sent and not turned away, so the provider may charge for it.
	Taken bool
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

// Total counts input and output together.
func (u Usage) Total() int { return u.InputTokens + u.OutputTokens }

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
	// Busy and CircuitOpen mean that the engine did not ask: too many calls were in flight, or too many had failed.
	Busy        Code = "PROVIDER_BUSY"
	CircuitOpen Code = "PROVIDER_CIRCUIT_OPEN"
	// KeyUnavailable means that it did not ask because the stored key is not set, or does not open.
	KeyUnavailable Code = "PROVIDER_KEY_UNAVAILABLE"
	// Stopped is an attempt whose turn ended first, and Orphaned one whose node died.
	Stopped  Code = "STOPPED"
	Orphaned Code = "ORPHANED"
)

// Error is a provider's failure. It quotes no endpoint, key or body, so it is safe to show and to log.
type Error struct {
	Code Code
	// Status is the HTTP status, if there was one.
	Status     int
	RetryAfter time.Duration
}

func (e *Error) Error() string { return "the model provider failed: " + string(e.Code) }
