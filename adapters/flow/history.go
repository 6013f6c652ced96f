package flow

import (
	"context"
	"encoding/hex"
	"net/url"
	"slices"

	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

type historicVariable struct {
	ProcessID string   `json:"processInstanceId"`
	Variable  variable `json:"variable"`
}

// status is the answer of a status call.
type status struct {
	State  toolcall.Verdict `json:"state"`
	Result result           `json:"result,omitzero"`
}

// marker names the variable that an action writes. History keeps only a variable's last value, so each command
// has a name of its own: the process's next step would overwrite a shared one.
func (e *errand) marker() string { return "countersign_" + hex.EncodeToString(e.request.Command[:]) }

// inquire looks for the command's marker in the history of the record's processes.
func (e *errand) inquire(ctx context.Context) (none toolcall.Report, err error) {
	marked, err := list[historicVariable](ctx, e, "/history/historic-variable-instances", url.Values{"variableName": {e.marker()}})
	if err != nil {
		return none, err
	}
	if marked = slices.DeleteFunc(marked, func(v historicVariable) bool { return v.Variable.Name != e.marker() }); len(marked) == 0 {
		return finding(status{State: toolcall.Absent})
	}
	if e.Operation != catalog.Start {
		return finding(status{toolcall.Succeeded, e.result(e.request.Plan.ProcessID)})
	}
	// A called process can inherit the marker, so the one that was started is told by its business key.
	query := url.Values{"businessKey": {e.request.Plan.BusinessKey}, "processDefinitionId": {e.request.Plan.DefinitionID}}
	started, err := list[process](ctx, e, "/history/historic-process-instances", query)
	if err != nil {
		return none, err
	}
	for _, p := range started {
		if slices.ContainsFunc(marked, func(v historicVariable) bool { return v.ProcessID == p.ID }) {
			return finding(status{toolcall.Succeeded, e.result(p.ID)})
		}
	}
	return finding(status{State: toolcall.Unclear})
}
