package flow

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

const commentRemains = "The task was not completed, but your comment may have been added to it."

// result is that of a success, whether the engine's answer or its history showed it.
type result struct {
	BusinessKey string `json:"businessKey"`
	ProcessID   string `json:"processInstanceId"`
	TaskID      string `json:"taskId,omitzero"`
}

type variable struct {
	Name  string         `json:"name"`
	Type  string         `json:"type,omitzero"`
	Value jsontext.Value `json:"value"`
}

// action is the body of a start or a completion.
type action struct {
	Action       string     `json:"action,omitzero"`
	DefinitionID string     `json:"processDefinitionId,omitzero"`
	BusinessKey  string     `json:"businessKey,omitzero"`
	Variables    []variable `json:"variables"`
}

func (e *errand) act(ctx context.Context) (toolcall.Report, error) {
	if e.Operation == catalog.Start {
		return e.start(ctx)
	}
	if e.request.Comment == "" {
		return e.complete(ctx)
	}
	if err := e.comment(ctx); err != nil {
		return toolcall.Report{}, err
	}
	report, err := e.complete(ctx)
	// The engine has the comment, and could quote it.
	if report.Reason = commentRemains; report.Status/100 != 2 {
		report.Body = nil
	}
	return report, err
}

// start names the definition by its id, so that one deployed since the check is not started in its place.
func (e *errand) start(ctx context.Context) (toolcall.Report, error) {
	plan := e.request.Plan
	report, err := e.post(ctx, "/runtime/process-instances", action{DefinitionID: plan.DefinitionID, BusinessKey: plan.BusinessKey}, plan.Variables)
	var started process
	understood := json.Unmarshal(report.Body, &started) == nil && started.ID != ""
	return e.conclude(report, understood, started.ID), err
}

func (e *errand) complete(ctx context.Context) (toolcall.Report, error) {
	plan := e.request.Plan
	report, err := e.post(ctx, taskPath(plan.TaskID), action{Action: "complete"}, e.Decision())
	understood := len(report.Body) == 0 || jsontext.Value(report.Body).IsValid()
	return e.conclude(report, understood, plan.ProcessID), err
}

// conclude puts the result in place of a success's body. A 2xx that is not Flowable's, such as a proxy's
// sign-in page, is left for history to settle.
func (e *errand) conclude(report toolcall.Report, understood bool, processID string) toolcall.Report {
	switch {
	case report.Status/100 != 2:
	case understood && report.Cause == "":
		report.Body, _ = json.Marshal(e.result(processID)) // Its strings have come out of JSON.
	default:
		report.Delivery, report.Cause = toolcall.InDoubt, cmp.Or(report.Cause, toolcall.NotUnderstood)
	}
	return report
}

func (e *errand) result(processID string) result {
	return result{BusinessKey: e.request.Plan.BusinessKey, ProcessID: processID, TaskID: e.request.Plan.TaskID}
}

// post sends an action with its variables, and with the marker by which history can show that it landed.
func (e *errand) post(ctx context.Context, path string, a action, variables jsontext.Value) (none toolcall.Report, err error) {
	values := map[string]jsontext.Value{}
	if variables != nil {
		if err := json.Unmarshal(variables, &values); err != nil {
			return none, err
		}
	}
	values[e.marker()] = jsontext.Value(`"` + e.request.Command.String() + `"`)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		a.Variables = append(a.Variables, variable{name, variableType(values[name]), values[name]})
	}
	body, err := json.Marshal(a)
	if err != nil {
		return none, err
	}
	return e.send(ctx, e.request, http.MethodPost, path, body), nil
}

// variableType is always given, or Flowable would store a map or a list as a serialised Java object.
func variableType(value jsontext.Value) string {
	switch kind := value.Kind(); {
	case kind == '"':
		return "string"
	case kind == 't' || kind == 'f':
		return "boolean"
	case kind == '0' && bytes.ContainsAny(value, ".eE"):
		return "double"
	case kind == '0':
		return "long"
	case kind == 'n':
		return ""
	}
	return "json"
}

// comment must come first, since a completed task takes none. Unless it plainly landed, and the task is still
// the user's, the completion is never sent: the decision is then certainly not made, whatever became of the comment.
// Neither the comment's request nor its answer goes into a report.
func (e *errand) comment(ctx context.Context) error {
	body, err := json.Marshal(map[string]string{"message": e.request.Comment})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithDeadline(ctx, e.request.SendBy)
	defer cancel()
	// A gateway that knows the command's Idempotency-Key from the comment would drop the completion.
	own, id := e.request, e.request.Plan.TaskID
	own.Command = uuid.NewSHA1(own.Command, []byte("comment"))
	report := e.send(ctx, own, http.MethodPost, taskPath(id)+"/comments", body)
	switch toolcall.Judge(report).Verdict {
	case toolcall.Succeeded:
		return e.requireStillOwn(ctx, id)
	case toolcall.Failed:
		return &halt{toolcall.Report{Delivery: report.Delivery, Cause: report.Cause, Status: report.Status, Fault: report.Fault}}
	default:
		return undecided(report.Cause)
	}
}

func (e *errand) requireStillOwn(ctx context.Context, taskID string) error {
	_, err := e.ownTask(ctx, taskID)
	if errors.Is(err, errMissing) || errors.Is(err, errNoTask) || errors.Is(err, errTaskWaits) {
		return refuse(toolcall.StatusNotNow, commentRemains)
	}
	if halted, ok := errors.AsType[*halt](err); ok {
		return undecided(halted.Cause)
	}
	return err
}

// undecided reports on the completion, which is the write that counts.
func undecided(cause toolcall.Cause) error {
	return &halt{toolcall.Report{Delivery: toolcall.NotSent, Cause: cmp.Or(cause, toolcall.NotUnderstood), Reason: commentRemains}}
}
