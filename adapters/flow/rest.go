package flow

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"

	"github.com/go-json-experiment/json"

	"github.com/countersign-engine/countersign/domain/toolcall"
)

const (
	// Flowable's own pages hold 10.
	pageSize = 100
	maxPages = 20
)

// errMissing is a resource's 404.
var errMissing = errors.New("the engine does not have it")

type definition struct {
	ID        string `json:"id"`
	Key       string `json:"key"`
	Version   int    `json:"version"`
	TenantID  string `json:"tenantId"`
	Suspended bool   `json:"suspended"`
}

type process struct {
	ID          string `json:"id"`
	BusinessKey string `json:"businessKey"`
	TenantID    string `json:"tenantId"`
}

type task struct {
	ID              string `json:"id"`
	Name            string `json:"name"`
	Assignee        string `json:"assignee"`
	Suspended       bool   `json:"suspended"`
	DelegationState string `json:"delegationState"`
	ProcessID       string `json:"processInstanceId"`
	DefinitionID    string `json:"processDefinitionId"`
}

// send makes one request, under a token of its own if the engine takes delegation.
func (e *errand) send(ctx context.Context, request toolcall.Request, method, path string, body []byte) toolcall.Report {
	token, err := e.mint()
	if err != nil {
		return toolcall.Report{Delivery: toolcall.NotSent, Cause: toolcall.LoginFailed, Fault: err.Error()}
	}
	kind := e.kind
	if method == http.MethodGet && kind == toolcall.Write {
		kind = toolcall.Check
	}
	report := e.Transport.Deliver(ctx, request.DraftFlow(kind, method, path, body, token), request)
	e.asked = append(e.asked, report.Target)
	return report
}

// get halts unless the answer is whole, a 200 and of the expected shape.
func get[T any](ctx context.Context, e *errand, path string, whole func(T) bool) (found T, err error) {
	report := e.send(ctx, e.request, http.MethodGet, path, nil)
	if report.Cause == "" && report.Status == http.StatusOK && json.Unmarshal(report.Body, &found) == nil && whole(found) {
		return found, nil
	}
	report.Cause = cmp.Or(report.Cause, toolcall.NotUnderstood)
	if err = (&halt{report}); report.Status == http.StatusNotFound {
		err = errors.Join(err, errMissing)
	}
	return found, err
}

type page[T any] struct {
	Data  []T  `json:"data"`
	Total *int `json:"total"`
}

// list reads every page. It never returns part of a list, which could pass for an absence.
func list[T any](ctx context.Context, e *errand, path string, query url.Values) (all []T, err error) {
	query.Set("size", strconv.Itoa(pageSize))
	for range maxPages {
		query.Set("start", strconv.Itoa(len(all)))
		p, err := get(ctx, e, path+"?"+query.Encode(), func(p page[T]) bool { return p.Total != nil })
		if err != nil {
			return nil, err
		}
		if all = append(all, p.Data...); len(all) >= *p.Total {
			return all, nil
		}
	}
	return nil, &halt{toolcall.Report{Delivery: toolcall.Answered, Status: http.StatusOK, Cause: toolcall.TooLarge}}
}

// inTenant keeps a query of processes or tasks to the object's tenant in the engine.
func (e *errand) inTenant(query url.Values) url.Values {
	if tenant := e.Object.EngineTenant; tenant != "" {
		query.Set("tenantId", tenant)
	} else {
		query.Set("withoutTenantId", "true")
	}
	return query
}

func taskPath(id string) string { return "/runtime/tasks/" + url.PathEscape(id) }
