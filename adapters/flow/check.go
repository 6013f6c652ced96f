package flow

import (
	"bytes"
	"context"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

var (
	errNoTask       = refuse(toolcall.StatusNotYours, "You have not claimed any such open task for this record.")
	errTaskWaits    = refuse(toolcall.StatusNotNow, "The task is suspended or delegated, so it cannot be completed now.")
	errRunning      = refuse(toolcall.StatusNotNow, "A workflow is already running for this record.")
	errNoDefinition = refuse(toolcall.StatusNotNow, "The process that this is bound to is not deployed, or is suspended.")
	errOtherVersion = refuse(toolcall.StatusNotNow, "The task belongs to another version of the process than the one that this is bound to.")
	errChanged      = refuse(toolcall.StatusNotNow, "The record or its process has changed since this was prepared.")
)

// check finds what the action would do now. The engine hears nothing about a record that is not the user's to act on.
func (e *errand) check(ctx context.Context) (none toolcall.Report, err error) {
	plan, err := e.planForRecord(ctx)
	if err != nil {
		return none, err
	}
	if e.Operation == catalog.Start {
		err = e.planStart(ctx, &plan)
	} else {
		err = e.planDecision(ctx, &plan)
	}
	if err != nil {
		return none, err
	}
	found, err := finding(plan)
	if err != nil || e.request.Plan == nil {
		return found, err
	}
	confirmed, err := finding(e.request.Plan)
	if err == nil && !bytes.Equal(confirmed.Body, found.Body) {
		return none, errChanged
	}
	return found, err
}

// planStart makes up for Flowable, which lets any number of processes share a business key.
func (e *errand) planStart(ctx context.Context, plan *toolcall.Plan) error {
	running, err := list[process](ctx, e, "/runtime/process-instances", e.inTenant(url.Values{"businessKey": {plan.BusinessKey}}))
	if err != nil {
		return err
	}
	if len(running) > 0 {
		return errRunning
	}
	query := url.Values{"key": {e.Object.ProcessKey}, "latest": {"true"}}
	if version := e.Object.Version; version > 0 {
		query = url.Values{"key": {e.Object.ProcessKey}, "version": {strconv.Itoa(version)}}
	}
	// A query cannot ask for the definitions that have no tenant.
	if tenant := e.Object.EngineTenant; tenant != "" {
		query.Set("tenantId", tenant)
	}
	deployed, err := list[definition](ctx, e, "/repository/process-definitions", query)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(deployed, func(d definition) bool { return e.isBound(d) && e.allowsVersion(d) && !d.Suspended })
	if i < 0 {
		return errNoDefinition
	}
	plan.DefinitionID = deployed[i].ID
	return nil
}

func (e *errand) isBound(d definition) bool {
	return d.Key == e.Object.ProcessKey && d.TenantID == e.Object.EngineTenant
}

func (e *errand) allowsVersion(d definition) bool {
	return e.Object.Version == 0 || d.Version == e.Object.Version
}

// planDecision makes up for Flowable, which lets any account complete any task.
func (e *errand) planDecision(ctx context.Context, plan *toolcall.Plan) error {
	id, err := e.taskID(ctx, plan.BusinessKey)
	if err != nil {
		return err
	}
	t, err := e.ownTask(ctx, id)
	if err == nil {
		err = e.requireOfRecord(ctx, t, plan.BusinessKey)
	}
	if errors.Is(err, errMissing) {
		return errNoTask
	}
	plan.DefinitionID, plan.ProcessID, plan.TaskID, plan.Step = t.DefinitionID, t.ProcessID, t.ID, t.Name
	return err
}

// taskID keeps to the task that was confirmed, although the user may by now have the process's next one.
func (e *errand) taskID(ctx context.Context, businessKey string) (string, error) {
	switch {
	case e.request.Plan != nil:
		return e.request.Plan.TaskID, nil
	case e.args.TaskID != "":
		return e.args.TaskID, nil
	}
	claimed, err := list[task](ctx, e, "/runtime/tasks", e.inTenant(url.Values{"processInstanceBusinessKey": {businessKey}, "assignee": {e.user}}))
	var ids []string
	for _, t := range claimed {
		if t.Assignee == e.user {
			ids = append(ids, t.ID)
		}
	}
	switch {
	case err != nil:
		return "", err
	case len(ids) == 0:
		return "", errNoTask
	case len(ids) > 1:
		const shown = 5
		return "", refuse(toolcall.StatusNotNow, "You have claimed several tasks for this record; give taskId, such as "+
			catalog.Reveal(strings.Join(ids[:min(shown, len(ids))], " or "))+".")
	}
	return ids[0], nil
}

func (e *errand) ownTask(ctx context.Context, id string) (task, error) {
	t, err := get(ctx, e, taskPath(id), func(t task) bool { return t.ID != "" })
	switch {
	case err != nil:
		return t, err
	case t.Assignee != e.user || t.ProcessID == "":
		return t, errNoTask
	case t.Suspended || t.DelegationState == "pending":
		return t, errTaskWaits
	}
	return t, nil
}

func (e *errand) requireOfRecord(ctx context.Context, t task, businessKey string) error {
	p, err := get(ctx, e, "/runtime/process-instances/"+url.PathEscape(t.ProcessID), func(p process) bool { return p.ID != "" })
	if err != nil {
		return err
	}
	if p.BusinessKey != businessKey || p.TenantID != e.Object.EngineTenant {
		return errNoTask
	}
	d, err := get(ctx, e, "/repository/process-definitions/"+url.PathEscape(t.DefinitionID), func(d definition) bool { return d.ID != "" })
	switch {
	case err != nil:
		return err
	case !e.isBound(d):
		return errNoTask
	case !e.allowsVersion(d):
		return errOtherVersion
	}
	return nil
}
