package flowtest

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strconv"
)

const defaultPage = 10

type page[T any] struct {
	Data  []T `json:"data"`
	Size  int `json:"size"`
	Start int `json:"start"`
	Total int `json:"total"`
}

// paged answers with one page of the items whose fields have the values that the query gives them.
// Like Flowable, it ignores a parameter that it does not know.
func paged[T any](c call, items []T, fieldsOf func(T) map[string]string) reply {
	query := c.URL.Query()
	matching := slices.DeleteFunc(append([]T{}, items...), func(item T) bool {
		for name, value := range fieldsOf(item) {
			if query.Has(name) && query.Get(name) != value {
				return true
			}
		}
		return false
	})
	start, badStart := strconv.Atoi(cmp.Or(query.Get("start"), "0"))
	size, badSize := strconv.Atoi(cmp.Or(query.Get("size"), strconv.Itoa(defaultPage)))
	if badStart != nil || badSize != nil || start < 0 || size < 0 {
		return failure(http.StatusBadRequest, "The paging is not valid.")
	}
	data := matching[min(start, len(matching)):min(start+size, len(matching))]
	return reply{http.StatusOK, page[T]{Data: data, Size: len(data), Start: start, Total: len(matching)}}
}

func tenantFields(tenant string, fields map[string]string) map[string]string {
	fields["tenantId"], fields["withoutTenantId"] = tenant, strconv.FormatBool(tenant == "")
	return fields
}

func (e *Engine) listDefinitions(c call) reply {
	return paged(c, e.definitions, func(d *definition) map[string]string {
		latest := strconv.FormatBool(d == e.latest(d.Key, d.TenantID))
		return map[string]string{"key": d.Key, "version": strconv.Itoa(d.Version), "tenantId": d.TenantID, "latest": latest}
	})
}

func (e *Engine) listProcesses(c call, ended bool) reply {
	listed := slices.DeleteFunc(slices.Clone(e.processes), func(p *Process) bool { return p.Ended && !ended })
	return paged(c, listed, func(p *Process) map[string]string {
		return tenantFields(p.TenantID, map[string]string{"businessKey": p.BusinessKey, "processDefinitionId": p.DefinitionID})
	})
}

func (e *Engine) listTasks(c call) reply {
	return paged(c, e.tasks, func(t *Task) map[string]string {
		return tenantFields(t.TenantID, map[string]string{
			"assignee": t.Assignee, "processInstanceId": t.ProcessID, "processInstanceBusinessKey": t.process.BusinessKey,
		})
	})
}

func (e *Engine) listVariables(c call) reply {
	type historic struct {
		ProcessID string   `json:"processInstanceId"`
		Variable  Variable `json:"variable"`
	}
	var all []historic
	for _, p := range e.processes {
		for _, name := range slices.Sorted(maps.Keys(p.Variables)) {
			all = append(all, historic{p.ID, p.Variables[name]})
		}
	}
	return paged(c, all, func(h historic) map[string]string {
		return map[string]string{"processInstanceId": h.ProcessID, "variableName": h.Variable.Name}
	})
}
