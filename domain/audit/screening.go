package audit

import (
	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/privacy"
)

// Source is where screened text came from.
type Source string

// The sources.
const (
	Input      Source = "input"
	Output     Source = "output"
	ToolResult Source = "toolResult"
	// Report is the model steps that a backend reports.
	Report Source = "report"
)

// Screened records what was kept from a provider or a trace, as classes and counts.
type Screened struct {
	Turn   uuid.UUID        `json:"turnId,omitzero"`
	Source Source           `json:"source"`
	Tool   string           `json:"tool,omitzero"`
	Found  privacy.Findings `json:"found"`
	// Blocked lists the classes for which the whole text was kept back.
	Blocked []privacy.Class `json:"blocked,omitempty"`
	By      identity.Actor  `json:"by"`
}

// Name implements event.Event.
func (e *Screened) Name() event.Name {
	if len(e.Blocked) > 0 {
		return event.Name{Type: "security.blocked", Schema: 1}
	}
	return event.Name{Type: "security.masked", Schema: 1}
}

// Stopped records that a content check rejected a text, or gave no verdict on it.
type Stopped struct {
	Turn   uuid.UUID      `json:"turnId"`
	Source Source         `json:"source"`
	Tool   string         `json:"tool"`
	Code   string         `json:"code"`
	By     identity.Actor `json:"by"`
}

// Name implements event.Event.
func (*Stopped) Name() event.Name { return event.Name{Type: "security.stopped", Schema: 1} }
