package task

import (
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/snapshot"
	"github.com/countersign-engine/countersign/domain/wording"
)

// Kind begins the type of every event of a board.
const Kind = "task"

// The event types.
const (
	TypeSearched  = "task.searched"
	TypeChosen    = "task.chosen"
	TypeHeld      = "task.hold_prepared"
	TypeProposed  = "task.proposed"
	TypeCompleted = "task.completed"
	TypeReopened  = "task.reopened"
	TypePaused    = "task.paused"
	TypeResumed   = "task.resumed"
	TypeReleasing = "task.release_prepared"
	TypeLetGo     = "task.hold_let_go"
)

// Events decodes a board's stream.
var Events = event.NewCodec(&Searched{}, &Chosen{},
	&Moved{Type: TypeHeld}, &Moved{Type: TypeProposed}, &Moved{Type: TypeCompleted}, &Moved{Type: TypeReopened},
	&Moved{Type: TypePaused}, &Moved{Type: TypeResumed}, &Moved{Type: TypeReleasing}, &Moved{Type: TypeLetGo})

// Searched gives a task its criteria and its current snapshot, and makes it the active one.
type Searched struct {
	Task    string    `json:"task"`
	Result  uuid.UUID `json:"resultRef"`
	Version int       `json:"resultVersion"`
	Content Wanted    `json:"-"`
}

// Wanted is the content of Searched.
type Wanted struct {
	Criteria jsontext.Value `json:"criteria"`
}

// Chosen records a user's explicit choice, and the authority under which the engine follows it up.
type Chosen struct {
	Task         string           `json:"task"`
	Agent        string           `json:"agent"`
	Conversation uuid.UUID        `json:"conversationId"`
	Result       uuid.UUID        `json:"resultRef"`
	Channel      string           `json:"channel"`
	Language     wording.Language `json:"language"`
	Trace        uuid.UUID        `json:"trace"`
	Visit        uuid.UUID        `json:"visitId,omitzero"`
	By           identity.Actor   `json:"by"`
	Content      Choice           `json:"-"`
}

// Choice is the content of Chosen.
type Choice struct {
	identity.Person
	Attributes jsontext.Value     `json:"attributes,omitzero"`
	Candidate  snapshot.Candidate `json:"candidate"`
	// Words are what the user said, unless they tapped.
	Words string `json:"words,omitzero"`
}

// Moved is any other event of a board.
type Moved struct {
	Type string `json:"-"`
	Task string `json:"task"`
	// Command is the one that was prepared, and Hold the one that is being given up.
	Command uuid.UUID `json:"commandId,omitzero"`
	Hold    uuid.UUID `json:"holdCommandId,omitzero"`
	Setback Setback   `json:"code,omitzero"`
}

// Setback is why a choice came to nothing. One whose command could not be prepared has that refusal's code.
type Setback string

// The setbacks that the board itself finds.
const (
	HoldFailed  Setback = "HOLD_FAILED"
	HoldGone    Setback = "HOLD_GONE"
	CommandVoid Setback = "COMMAND_VOID"
)

// Name implements event.Event.
func (*Searched) Name() event.Name { return event.Name{Type: TypeSearched, Schema: 1} }

// Name implements event.Event.
func (*Chosen) Name() event.Name { return event.Name{Type: TypeChosen, Schema: 1} }

// Name implements event.Event.
func (e *Moved) Name() event.Name { return event.Name{Type: e.Type, Schema: 1} }

// Sealed implements event.Sealer.
func (e *Searched) Sealed() any { return &e.Content }

// Sealed implements event.Sealer.
func (e *Chosen) Sealed() any { return &e.Content }
