package contracts

import (
	"encoding/json"
	"time"
)

// ConversationRequest opens a conversation.
type ConversationRequest struct {
	Agent string `json:"agent"`
}

// Conversation is all that a terminal needs after a restart. A list gives only its first four fields.
type Conversation struct {
	ConversationID string    `json:"conversationId" format:"uuid"`
	Agent          string    `json:"agent"`
	CreatedAt      time.Time `json:"createdAt"`
	MessageCount   int       `json:"messageCount" doc:"One for each input, and one for each answer that has any text."`
	Tasks          []Task    `json:"tasks,omitempty"`
	Snapshot       *Snapshot `json:"snapshot,omitempty" doc:"The active task's candidates, unless they have expired."`
	LatestTurn     *Turn     `json:"latestTurn,omitempty"`
	Commands       []Command `json:"commands,omitempty" doc:"The tasks' latest 50 commands, open and settled, oldest first."`
}

// ConversationList is one page of conversations, newest first.
type ConversationList struct {
	Items      []Conversation `json:"items"`
	NextCursor string         `json:"nextCursor,omitempty"`
}

// TaskState is where a task stands.
type TaskState string

// The states of a task.
const (
	TaskChoosing   TaskState = "CHOOSING"
	TaskHolding    TaskState = "HOLDING"
	TaskConfirming TaskState = "CONFIRMING"
	TaskCompleted  TaskState = "COMPLETED"
)

// Task is what a user is trying to get done.
type Task struct {
	Name          string          `json:"name"`
	State         TaskState       `json:"state" enum:"CHOOSING,HOLDING,CONFIRMING,COMPLETED"`
	Paused        bool            `json:"paused,omitempty" doc:"The user has turned to another task."`
	Criteria      json.RawMessage `json:"criteria" doc:"What the user asked for, never the loosened form."`
	ResultRef     string          `json:"resultRef" format:"uuid"`
	ResultVersion int             `json:"resultVersion"`
	Choice        *Candidate      `json:"choice,omitempty"`
	HoldCommandID string          `json:"holdCommandId,omitempty" format:"uuid"`
	CommandID     string          `json:"commandId,omitempty" format:"uuid" doc:"The L2 command that completes the task."`
}

// Snapshot is a numbered list of candidates. It fixes what "the second one" means.
type Snapshot struct {
	ResultRef      string          `json:"resultRef" format:"uuid"`
	ResultVersion  int             `json:"resultVersion" doc:"Counts the conversation's searches."`
	ConversationID string          `json:"conversationId" format:"uuid"`
	Task           string          `json:"task"`
	Criteria       json.RawMessage `json:"criteria"`
	Relaxed        []string        `json:"relaxed,omitempty" doc:"The criteria that were loosened to find these."`
	Candidates     []Candidate     `json:"candidates"`
	More           int             `json:"more,omitempty" doc:"How many matches were left out."`
	ExpiresAt      time.Time       `json:"expiresAt"`
}

// Candidate is one thing that can be chosen.
type Candidate struct {
	CandidateID string          `json:"candidateId"`
	Label       string          `json:"label"`
	Data        json.RawMessage `json:"data"`
}

// Interaction is a tap on a candidate.
type Interaction struct {
	ResultRef     string `json:"resultRef"`
	ResultVersion int    `json:"resultVersion"`
	CandidateID   string `json:"candidateId"`
}

// ChoiceResult is what came of a choice.
type ChoiceResult struct {
	SemanticResult
	Commands []Command `json:"commands" doc:"The hold, and the command that now waits to be confirmed."`
	TraceID  string    `json:"traceId"`
}

// StepReport adds a backend's own model calls to a trace.
type StepReport struct {
	Steps []ModelStep `json:"steps" maxItems:"100"`
}

// ModelStep is one model call. Prompt and Answer are sealed as content.
type ModelStep struct {
	Provider   string          `json:"provider,omitempty" maxLength:"256"`
	Model      string          `json:"model" maxLength:"256"`
	Prompt     json.RawMessage `json:"prompt,omitempty"`
	Answer     string          `json:"answer,omitempty"`
	Usage      Usage           `json:"usage,omitzero"`
	DurationMs int64           `json:"durationMs,omitempty"`
}
