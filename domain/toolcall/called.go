package toolcall

import (
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
)

// Called records a read: one call of an L0 tool.
type Called struct {
	Tool           string         `json:"tool"`
	CatalogVersion int            `json:"catalogVersion"`
	Verdict        Verdict        `json:"verdict"`
	Exchange       Exchange       `json:"call"`
	RequestID      uuid.UUID      `json:"requestId,omitzero"`
	By             identity.Actor `json:"by"`
	Content        Reading        `json:"-"`
}

// Reading is the content of Called.
type Reading struct {
	identity.Person
	Conversation string         `json:"conversationId,omitzero"`
	Arguments    jsontext.Value `json:"arguments"`
	Result       jsontext.Value `json:"result,omitzero"`
	Transcript
}

// Name implements event.Event.
func (*Called) Name() event.Name { return event.Name{Type: "tool.called", Schema: 1} }

// Sealed implements event.Sealer.
func (e *Called) Sealed() any { return &e.Content }
