// Package command is the Command aggregate: one write, from its preparation to its known outcome.
package command

import "github.com/countersign-engine/countersign/domain/lifecycle"

// State is where a command stands.
type State string

// The states. None is that of a command that does not exist.
const (
	None      State = "NONE"
	Prepared  State = "PREPARED"
	Confirmed State = "CONFIRMED"
	Executing State = "EXECUTING"
	Succeeded State = "SUCCEEDED"
	Failed    State = "FAILED"
	Unknown   State = "UNKNOWN"
	Rejected  State = "REJECTED"
	Expired   State = "EXPIRED"
)

// Kind begins the type of every event of a command.
const Kind = "command"

// The event types.
const (
	TypePrepared  = "command.prepared"
	TypeConfirmed = "command.confirmed"
	TypeRejected  = "command.rejected"
	TypeExpired   = "command.expired"
	TypeClaimed   = "command.claimed"
	TypeSucceeded = "command.succeeded"
	TypeFailed    = "command.failed"
	TypeDoubted   = "command.doubted"
	TypeDisputed  = "command.disputed"
)

// The types of the events that leave the state as it is.
const (
	TypeChecked       = "command.checked"
	TypeAnsweredLate  = "command.answered_late"
	TypeReleased      = "command.released"
	TypeUndoPrepared  = "command.undo_prepared"
	TypeUndone        = "command.undone"
	TypeUndoDisputed  = "command.undo_disputed"
	TypeCommentErased = "command.comment_erased"
)

var remarks = []string{TypeChecked, TypeAnsweredLate, TypeReleased, TypeUndoPrepared, TypeUndone, TypeUndoDisputed, TypeCommentErased}

type transition = lifecycle.Transition[State]

// Lifecycle is every change of state. Nothing leads back to Confirmed or Executing, so a command is
// claimed, and its write sent, at most once.
var Lifecycle = lifecycle.Declare(None,
	transition{Event: TypePrepared, From: []State{None}, To: Prepared},
	transition{Event: TypeConfirmed, From: []State{Prepared}, To: Confirmed},
	transition{Event: TypeRejected, From: []State{Prepared}, To: Rejected},
	transition{Event: TypeExpired, From: []State{Prepared}, To: Expired},
	transition{Event: TypeClaimed, From: []State{Confirmed}, To: Executing},
	transition{Event: TypeSucceeded, From: []State{Executing, Unknown}, To: Succeeded},
	transition{Event: TypeFailed, From: []State{Confirmed, Executing, Unknown}, To: Failed},
	transition{Event: TypeDoubted, From: []State{Prepared, Confirmed, Executing}, To: Unknown},
	transition{Event: TypeDisputed, From: []State{Succeeded, Failed}, To: Unknown},
)

// Running means that the command is confirmed and has no outcome yet, not even a doubtful one.
func (s State) Running() bool { return s == Confirmed || s == Executing }

// Open means that the engine may still send the write, or is sending it.
func (s State) Open() bool { return s == Prepared || s.Running() }

// Void means that the command has taken no effect, and will take none.
func (s State) Void() bool { return s == None || s == Failed || s == Rejected || s == Expired }
