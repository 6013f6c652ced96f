package toolcall

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// The statuses with which a flow's check refuses.
const (
	// StatusNotYours is the same for a record or task that is another's, and for one that does not exist.
	StatusNotYours = 403
	// StatusNotNow means that the workflow is not in a state that allows the action.
	StatusNotNow = 409
)

// FlowArguments are those of a flow action. Comment is empty once the command is prepared: it is kept apart.
type FlowArguments struct {
	RecordID string `json:"recordId"`
	TaskID   string `json:"taskId,omitzero"`
	Comment  string `json:"comment,omitzero"`
}

// Plan is the result of a flow's check. The one found at prepare is what the user confirms and what is sent,
// and the check before sending must find the same.
type Plan struct {
	BusinessKey string `json:"businessKey"`
	Label       string `json:"label,omitzero"`
	// Variables are the record's.
	Variables    jsontext.Value `json:"variables,omitzero"`
	DefinitionID string         `json:"processDefinitionId"`
	// The rest is empty for START.
	ProcessID string `json:"processInstanceId,omitzero"`
	TaskID    string `json:"taskId,omitzero"`
	Step      string `json:"step,omitzero"`
}

// DraftFlow makes one JSON request to a flow tool's engine. The path is escaped, and may have a query.
// A token is given only under delegation.
func (r Request) DraftFlow(kind Kind, method, path string, body []byte, token string) *Draft {
	call := r.Call(kind)
	h := call.Flow.Object.Engine.Endpoint(method, token)
	return &Draft{
		Kind: kind, Endpoint: h, Timeout: call.Timeout, Shown: strings.TrimRight(h.Target, "/") + path, Text: body,
		request: r, url: strings.TrimRight(h.Parts[0].Text, "/") + path, mappedQuery: true, body: body,
	}
}
