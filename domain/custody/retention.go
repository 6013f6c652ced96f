package custody

import (
	"time"

	"github.com/countersign-engine/countersign/domain/event"
)

// Perishable are the kinds of event whose content comes from people's use of the engine. Retention takes no other,
// so what an installation is set up with stays: catalogs, revocations, legal holds, skills and documents.
var Perishable = []string{"command", "comment", "conversation", "model", "request", "result", "security", "task", "tool", "turn"}

// Blanked records that retention took the content that some streams had from before a time.
type Blanked struct {
	Before  time.Time `json:"before"`
	Streams int       `json:"streams"`
}

// Name implements event.Event.
func (*Blanked) Name() event.Name { return event.Name{Type: "retention.applied", Schema: 1} }
