package turn

import (
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/model"
)

// Kind begins the type of every event of a turn.
const Kind = "turn"

// The event types.
const (
	TypeStarted         = "turn.started"
	TypeDelta           = "turn.delta"
	TypeAnswered        = "turn.answered"
	TypePresented       = "turn.presented"
	TypeCommandPrepared = "turn.command_prepared"
	TypeCommandUpdated  = "turn.command_updated"
	TypeCompleted       = "turn.completed"
	TypeFailed          = "turn.failed"
	TypeCancelled       = "turn.cancelled"
)

// Events decodes a turn's stream.
var Events = event.NewCodec(&Started{},
	&Frame{Type: TypeDelta}, &Frame{Type: TypeAnswered}, &Frame{Type: TypePresented},
	&Frame{Type: TypeCommandPrepared}, &Frame{Type: TypeCommandUpdated},
	&Frame{Type: TypeCompleted}, &Frame{Type: TypeFailed}, &Frame{Type: TypeCancelled})

// Started records a user's input.
type Started struct {
	event.Header
	Conversation   uuid.UUID `json:"conversationId"`
	Agent          string    `json:"agent"`
	CatalogVersion int       `json:"catalogVersion"`
	// Request is a keyed digest of the input, which tells a repeat from a reused key.
	Request string         `json:"requestDigest"`
	Visit   uuid.UUID      `json:"visitId,omitzero"`
	By      identity.Actor `json:"by"`
	// Checked means that nothing answers the input until a content check has passed it.
	Checked bool  `json:"checked,omitzero"`
	Content Input `json:"-"`
}

// Input is the content of Started.
type Input struct {
	identity.Person
	// Said is the user's words, or what stands for a tap in the history.
	Said    string         `json:"said"`
	Request jsontext.Value `json:"input"`
}

// Frame is any later event of a turn.
type Frame struct {
	Type    string    `json:"-"`
	State   string    `json:"state,omitzero"`
	Command uuid.UUID `json:"commandId,omitzero"`
	// Offered is the version of the snapshot that an answer read out, if any.
	Offered int         `json:"offeredVersion,omitzero"`
	Code    Code        `json:"code,omitzero"`
	Usage   model.Usage `json:"usage,omitzero"`
	Content Body        `json:"-"`
}

// Body is the content of a Frame.
type Body struct {
	// Text is a delta's.
	Text string `json:"text,omitzero"`
	// Data is any other frame's, exactly as terminals get it.
	Data jsontext.Value `json:"data,omitzero"`
	// Recap is an answer as a model may be told it, with nothing that can come from a token's attributes.
	Recap string `json:"recap,omitzero"`
}

// Code says why a turn failed or was cancelled. A provider's failure has the provider's code.
type Code string

// The engine's own codes.
const (
	CodeInterrupted Code = "INTERRUPTED"
	CodeTimedOut    Code = "TURN_TIMEOUT"
	CodeRequested   Code = "CANCEL_REQUESTED"
	CodeAbandoned   Code = "ABANDONED"
	CodeAccessEnded Code = "ACCESS_ENDED"
)

// Name implements event.Event.
func (*Started) Name() event.Name { return event.Name{Type: TypeStarted, Schema: 1} }

// Name implements event.Event.
func (e *Frame) Name() event.Name { return event.Name{Type: e.Type, Schema: 1} }

// Sealed implements event.Sealer.
func (e *Started) Sealed() any { return &e.Content }

// Sealed implements event.Sealer.
func (e *Frame) Sealed() any { return &e.Content }

// PresentationFailed records that a view could not be made. The turn goes on without it.
type PresentationFailed struct {
	Turn uuid.UUID `json:"turnId"`
	Code string    `json:"code"`
}

// Name implements event.Event.
func (*PresentationFailed) Name() event.Name {
	return event.Name{Type: "presentation.failed", Schema: 1}
}
