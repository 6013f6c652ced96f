// Package contracts is the public face of Countersign: the wire types, error codes and a Go client.
// It needs only the standard library.
package contracts

import (
	"encoding/json"
	"time"
)

// State is where a command stands.
type State string

// The states of a command.
const (
	StatePrepared  State = "PREPARED"
	StateConfirmed State = "CONFIRMED"
	StateExecuting State = "EXECUTING"
	StateSucceeded State = "SUCCEEDED"
	StateFailed    State = "FAILED"
	// StateUnknown means that the write may have taken effect. Do not try it again.
	StateUnknown  State = "UNKNOWN"
	StateRejected State = "REJECTED"
	StateExpired  State = "EXPIRED"
)

// States lists every state.
var States = []State{
	StatePrepared, StateConfirmed, StateExecuting, StateSucceeded, StateFailed, StateUnknown, StateRejected, StateExpired,
}

// Running reports whether the command is confirmed and has no outcome yet.
func (s State) Running() bool { return s == StateConfirmed || s == StateExecuting }

// Command is one governed write. An operator sees other people's commands without their content.
type Command struct {
	CommandID      string          `json:"commandId" format:"uuid"`
	Tool           string          `json:"tool"`
	Risk           string          `json:"risk" enum:"L1,L2"`
	State          State           `json:"state"`
	Arguments      json.RawMessage `json:"arguments,omitempty" doc:"Exactly what is sent, with keys sorted."`
	Summary        string          `json:"summary,omitempty" doc:"What to show the user before they confirm."`
	Comment        string          `json:"comment,omitempty" doc:"A flow action's comment, to show with the summary. Only preparing and getting give it, and only while the command is open."`
	Digest         string          `json:"digest,omitempty" doc:"Pass it back to confirm."`
	ConversationID string          `json:"conversationId,omitempty"`
	CreatedAt      time.Time       `json:"createdAt"`
	ExpiresAt      time.Time       `json:"expiresAt" doc:"When the chance to confirm ends."`
	TraceID        string          `json:"traceId"`
	Message        string          `json:"message" doc:"The state in words that can be shown or spoken."`
	Result         json.RawMessage `json:"result,omitempty" doc:"The tool's answer, once the command has succeeded."`
	Error          *CommandError   `json:"error,omitempty"`
	Undoes         string          `json:"undoes,omitempty" format:"uuid" doc:"The command that this one reverses."`
	UndoCommandID  string          `json:"undoCommandId,omitempty" format:"uuid" doc:"The command that was prepared to reverse this one."`
	Undone         bool            `json:"undone,omitempty" doc:"That command has succeeded."`
	Erased         bool            `json:"erased,omitempty" doc:"Erasure or retention has taken its content."`
}

// CommandError says why a command is FAILED or UNKNOWN.
type CommandError struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// CommandList is one page of commands, newest first.
type CommandList struct {
	Items      []Command `json:"items"`
	NextCursor string    `json:"nextCursor,omitempty" doc:"Pass it as cursor for the next page. The last page has none."`
}

// PrepareRequest asks for a write.
type PrepareRequest struct {
	Tool           string          `json:"tool"`
	Arguments      json.RawMessage `json:"arguments,omitempty" doc:"An object that fits the tool's input schema. Empty by default."`
	ConversationID string          `json:"conversationId,omitempty" maxLength:"256"`
}

// ConfirmRequest consents to a prepared command.
type ConfirmRequest struct {
	Digest         string `json:"digest" doc:"The digest of the command that the user was shown."`
	ConversationID string `json:"conversationId,omitempty" doc:"If given, it must be the command's."`
}

// RejectRequest declines a prepared command.
type RejectRequest struct {
	Reason string `json:"reason,omitempty" maxLength:"8192"`
}

// ResolveRequest settles an UNKNOWN command.
type ResolveRequest struct {
	State    State  `json:"state" doc:"SUCCEEDED or FAILED."`
	Evidence string `json:"evidence" maxLength:"8192" doc:"How the operator knows."`
}
