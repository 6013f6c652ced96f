package contracts

import "encoding/json"

// MaxTextBytes bounds what a user says in one turn.
const MaxTextBytes = 64 << 10

// TurnRequest is one input from a user: either Text or an Interaction.
type TurnRequest struct {
	Text         string        `json:"text,omitempty"`
	Interaction  *Interaction  `json:"interaction,omitempty"`
	Seen         *Seen         `json:"seen,omitempty"`
	Capabilities *Capabilities `json:"capabilities,omitempty"`
}

// Seen is what the user was last shown or told.
type Seen struct {
	ResultVersion int    `json:"resultVersion,omitempty" doc:"A choice in words counts only if this is the current list."`
	Digest        string `json:"digest,omitempty" doc:"Words confirm only the command with this digest."`
}

// Capabilities say what a terminal can do.
type Capabilities struct {
	Presentation *bool `json:"presentation,omitempty" doc:"False for a terminal that shows only text. True by default."`
}

// TurnState is where a turn stands.
type TurnState string

// The states of a turn.
const (
	TurnRunning   TurnState = "RUNNING"
	TurnCompleted TurnState = "COMPLETED"
	TurnFailed    TurnState = "FAILED"
	TurnCancelled TurnState = "CANCELLED"
)

// Turn is one input and what has answered it so far.
type Turn struct {
	TurnID         string          `json:"turnId" format:"uuid"`
	ConversationID string          `json:"conversationId" format:"uuid"`
	State          TurnState       `json:"state" enum:"RUNNING,COMPLETED,FAILED,CANCELLED"`
	Input          TurnRequest     `json:"input"`
	Text           string          `json:"text" doc:"The semantic result's text, or until there is one the deltas so far."`
	SemanticResult *SemanticResult `json:"semanticResult,omitempty"`
	Commands       []Command       `json:"commands" doc:"Those that its frames named, in their present state."`
	Error          *CommandError   `json:"error,omitempty"`
	Erased         bool            `json:"erased,omitempty" doc:"Erasure or retention has taken its content."`
	LastEventID    int             `json:"lastEventId"`
	EventsURL      string          `json:"eventsUrl" doc:"A path that streams this turn with no other credential, for 15 minutes."`
	TraceID        string          `json:"traceId"`
}

// TurnList is one page of a conversation's turns, newest first.
type TurnList struct {
	Items      []Turn `json:"items"`
	NextCursor string `json:"nextCursor,omitempty"`
}

// FrameKind names a frame of a turn's stream.
type FrameKind string

// The kinds of frame. The data of the two about commands is a Command.
const (
	FrameTurnStarted     FrameKind = "turn_started"
	FrameMessageDelta    FrameKind = "message_delta"
	FrameSemanticResult  FrameKind = "semantic_result"
	FramePresentation    FrameKind = "presentation"
	FrameCommandPrepared FrameKind = "command_prepared"
	FrameCommandUpdated  FrameKind = "command_updated"
	FrameTurnCompleted   FrameKind = "turn_completed"
	FrameTurnFailed      FrameKind = "turn_failed"
	FrameTurnCancelled   FrameKind = "turn_cancelled"
)

// Ends reports whether a frame of this kind is a turn's last.
func (k FrameKind) Ends() bool {
	return k == FrameTurnCompleted || k == FrameTurnFailed || k == FrameTurnCancelled
}

// Frame is one event of a stream. ID counts from 1 within the turn.
type Frame struct {
	ID   int             `json:"id"`
	Kind FrameKind       `json:"kind"`
	Data json.RawMessage `json:"-"`
}

// TurnStarted is the data of a turn's first frame.
type TurnStarted struct {
	TurnID  string `json:"turnId" format:"uuid"`
	TraceID string `json:"traceId"`
}

// MessageDelta is the model's next words. They are not checked, and the semantic result replaces them.
type MessageDelta struct {
	Text string `json:"text"`
}

// SemanticResult is a turn's answer.
type SemanticResult struct {
	Text          string      `json:"text" doc:"Complete on its own, and fit to be spoken."`
	ResultRef     string      `json:"resultRef,omitempty" format:"uuid"`
	ResultVersion int         `json:"resultVersion,omitempty"`
	Candidates    []Candidate `json:"candidates,omitempty"`
	Relaxed       []string    `json:"relaxed,omitempty" doc:"The criteria that were loosened."`
	Task          *Task       `json:"task,omitempty"`
}

// Presentation is an optional view of a snapshot.
type Presentation struct {
	ResultRef     string          `json:"resultRef" format:"uuid"`
	ResultVersion int             `json:"resultVersion"`
	View          json.RawMessage `json:"view"`
}

// TurnEnded is the data of a turn's last frame.
type TurnEnded struct {
	Usage   Usage  `json:"usage"`
	Code    string `json:"code,omitempty" doc:"Why it failed or was cancelled."`
	Message string `json:"message,omitempty" doc:"With a failure, words that can be spoken."`
}

// Usage counts a model's tokens.
type Usage struct {
	InputTokens  int `json:"inputTokens"`
	OutputTokens int `json:"outputTokens"`
}
