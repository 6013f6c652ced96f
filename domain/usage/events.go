package usage

import (
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/model"
	"github.com/countersign-engine/countersign/domain/money"
)

// Kind begins the type of every event of an attempt.
const Kind = "model"

// The event types.
const (
	TypeReserved = "model.reserved"
	TypeCalled   = "model.called"
)

// Events decodes an attempt's stream.
var Events = event.NewCodec(&Reserved{}, &Called{})

// Terms say who is asked, and whose account is charged.
type Terms struct {
	Turn      uuid.UUID `json:"turnId,omitzero"`
	Workspace string    `json:"workspace,omitzero"`
	Provider  string    `json:"provider,omitzero"`
	Model     string    `json:"model,omitzero"`
	Region    string    `json:"region,omitzero"`
	// Day is the tenant's date when the attempt was reserved. It is charged to that day, whenever it ends.
	Day      string      `json:"day,omitzero"`
	Price    money.Price `json:"price,omitzero"`
	Currency string      `json:"currency,omitzero"`
	// Attempt counts from 1 among the tries for one reply.
	Attempt int `json:"attempt,omitzero"`
	// FallbackFrom is the provider and model that this one stands in for.
	FallbackFrom string         `json:"fallbackFrom,omitzero"`
	By           identity.Actor `json:"by"`
}

// Reserved sets aside the most that an attempt can use, before anything is sent.
type Reserved struct {
	event.Header
	Terms
	Most model.Usage `json:"most"`
}

// Name implements event.Event.
func (*Reserved) Name() event.Name { return event.Name{Type: TypeReserved, Schema: 1} }

// Called settles an attempt, and is its one line in the ledger.
type Called struct {
	event.Header
	Terms
	Outcome
	Cost money.Amount `json:"cost,omitzero"`
	// Reported means that a backend says it made the call. The engine did not see it, and charges nothing.
	Reported bool     `json:"reported,omitzero"`
	Content  Dialogue `json:"-"`
}

// Outcome is how an attempt went.
type Outcome struct {
	Usage model.Usage `json:"usage"`
	// Estimated means that the provider gave no count.
	Estimated bool `json:"estimated,omitzero"`
	// Code is empty for a success, and Status is the provider's HTTP status for a failure.
	Code       model.Code `json:"code,omitzero"`
	Status     int        `json:"status,omitzero"`
	DurationMs int64      `json:"durationMs"`
	// FirstTextMs and LongestGapMs time the pieces of the answer, if any came.
	FirstTextMs  int64 `json:"firstTextMs,omitzero"`
	LongestGapMs int64 `json:"longestGapMs,omitzero"`
	AnswerBytes  int   `json:"answerBytes,omitzero"`
}

// Dialogue is the content of Called.
type Dialogue struct {
	Prompt jsontext.Value `json:"prompt,omitzero"`
	Answer string         `json:"answer,omitzero"`
	Calls  []model.Call   `json:"calls,omitempty"`
}

// Name implements event.Event.
func (*Called) Name() event.Name { return event.Name{Type: TypeCalled, Schema: 1} }

// Sealed implements event.Sealer.
func (e *Called) Sealed() any { return &e.Content }
