// Package flow binds business objects' capabilities to a workflow engine that speaks Flowable's REST API.
package flow

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/expression"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

// Transport sends one HTTP request, and a write at most once.
type Transport interface {
	Deliver(ctx context.Context, draft *toolcall.Draft, request toolcall.Request) toolcall.Report
}

// Reader reads a record by whatever binding its object names.
type Reader interface {
	Read(ctx context.Context, request toolcall.Request) toolcall.Report
}

// Binding makes the calls whose binding is flow.
type Binding struct {
	Transport Transport
	Records   Reader
}

// errand is one check, action or status call, which takes several requests.
type errand struct {
	*Binding
	*catalog.Flow
	kind    toolcall.Kind
	request toolcall.Request
	args    toolcall.FlowArguments
	values  expression.Values
	// user is the user's id in the engine.
	user string
	// asked holds the target of each request so far.
	asked []string
}

// halt ends an errand early, with what it has to report.
type halt struct{ toolcall.Report }

func (h *halt) Error() string { return string(h.Delivery) }

// Call implements binding.Caller. A write needs the request's Plan.
func (b *Binding) Call(ctx context.Context, kind toolcall.Kind, request toolcall.Request) toolcall.Report {
	e := &errand{Binding: b, Flow: request.Tool.Call.Flow, kind: kind, request: request}
	report, err := e.run(ctx)
	if halted, ok := errors.AsType[*halt](err); ok {
		report = halted.Report
	} else if err != nil {
		report = toolcall.Report{Delivery: toolcall.NotSent, Cause: toolcall.NotBuilt, Fault: err.Error()}
	}
	report.Target = strings.Join(e.asked, "\n")
	return report
}

func (e *errand) run(ctx context.Context) (none toolcall.Report, err error) {
	if err := e.identify(); err != nil {
		return none, err
	}
	if e.kind != toolcall.Check && e.request.Plan == nil {
		return none, errors.New("the action has no plan")
	}
	if e.kind == toolcall.Write {
		return e.act(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, e.request.Tool.Call.Timeout)
	defer cancel()
	if e.kind == toolcall.Status {
		return e.inquire(ctx)
	}
	return e.check(ctx)
}

func (e *errand) identify() (err error) {
	if err := json.Unmarshal(e.request.Arguments, &e.args); err != nil {
		return err
	}
	if e.values, err = e.request.Principal.Inputs(e.request.Arguments, e.request.Command).Values(); err != nil {
		return err
	}
	// An empty id would match every task that nobody has claimed.
	if e.user, err = e.Object.Engine.User.Scalar(e.values); err == nil && e.user == "" {
		err = errors.New("it is empty")
	}
	return atKey("user", err)
}

// finding is a report of what several answers add up to.
func finding[T any](found T) (toolcall.Report, error) {
	body, err := json.Marshal(found)
	return toolcall.Report{Delivery: toolcall.Answered, Status: http.StatusOK, Body: body}, err
}

func refuse(status int, reason string) error {
	return &halt{toolcall.Report{Delivery: toolcall.Answered, Status: status, Reason: reason}}
}

// atKey names the key of the catalog whose expression broke.
func atKey(key string, err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", key, err)
	}
	return nil
}
