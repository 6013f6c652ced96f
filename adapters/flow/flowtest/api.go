package flowtest

import (
	"encoding/json"
	"net/http"
	"slices"
)

// order is the body of any write.
type order struct {
	Action        string     `json:"action"`
	Assignee      string     `json:"assignee"`
	Message       string     `json:"message"`
	DefinitionID  string     `json:"processDefinitionId"`
	DefinitionKey string     `json:"processDefinitionKey"`
	BusinessKey   string     `json:"businessKey"`
	TenantID      string     `json:"tenantId"`
	Variables     []Variable `json:"variables"`
}

// call is a request that has been let in.
type call struct {
	*http.Request
	order
	user string
}

// A reply's body is nil for none.
type reply struct {
	status int
	body   any
}

func failure(status int, exception string) reply {
	return reply{status, map[string]string{"message": http.StatusText(status), "exception": exception}}
}

func found[T any](resource *T) reply {
	if resource == nil {
		return failure(http.StatusNotFound, "Could not find it.")
	}
	return reply{http.StatusOK, resource}
}

func (e *Engine) routes() *http.ServeMux {
	routes := http.NewServeMux()
	for pattern, handle := range map[string]func(call) reply{
		"POST /runtime/process-instances":   e.start,
		"POST /runtime/tasks/{id}":          e.onTask(e.act),
		"POST /runtime/tasks/{id}/comments": e.onTask(comment),
		"GET /runtime/tasks":                e.listTasks,
		"GET /runtime/tasks/{id}":           func(c call) reply { return found(e.task(c.PathValue("id"))) },
		"GET /runtime/process-instances":    func(c call) reply { return e.listProcesses(c, false) },
		"GET /runtime/process-instances/{id}": func(c call) reply {
			return found(find(e.processes, func(p *Process) bool { return p.ID == c.PathValue("id") && !p.Ended }))
		},
		"GET /repository/process-definitions":      e.listDefinitions,
		"GET /repository/process-definitions/{id}": func(c call) reply { return found(e.definition(c.PathValue("id"))) },
		"GET /history/historic-process-instances":  func(c call) reply { return e.listProcesses(c, true) },
		"GET /history/historic-variable-instances": e.listVariables,
	} {
		routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			e.mu.Lock()
			defer e.mu.Unlock()
			answer := e.admit(r, handle)
			w.Header().Set("Content-Type", "application/json")
			if w.WriteHeader(answer.status); answer.body != nil {
				_ = json.NewEncoder(w).Encode(answer.body) // The client may have gone.
			}
		})
	}
	return routes
}

var variableTypes = []string{"", "string", "integer", "long", "short", "double", "boolean", "date", "json"}

func (e *Engine) admit(r *http.Request, handle func(call) reply) reply {
	user, known := e.authenticate(r)
	c := call{Request: r, user: user}
	switch {
	case !known:
		return failure(http.StatusUnauthorized, "Bad credentials")
	case r.Method == http.MethodPost && json.NewDecoder(r.Body).Decode(&c.order) != nil:
		return failure(http.StatusBadRequest, "The body cannot be read.")
	case slices.ContainsFunc(c.Variables, func(v Variable) bool { return v.Name == "" || !slices.Contains(variableTypes, v.Type) }):
		return failure(http.StatusBadRequest, "A variable has no name, or an unsupported type.")
	}
	return handle(c)
}

func (e *Engine) definition(id string) *definition {
	return find(e.definitions, func(d *definition) bool { return d.ID == id })
}

// start never looks at the business key.
func (e *Engine) start(c call) reply {
	d := e.latest(c.DefinitionKey, c.TenantID)
	if c.DefinitionID != "" {
		d = e.definition(c.DefinitionID)
	}
	switch {
	case c.DefinitionID != "" && c.DefinitionKey+c.TenantID != "":
		return failure(http.StatusBadRequest, "A processDefinitionId goes with neither a key nor a tenantId.")
	case d == nil:
		return failure(http.StatusBadRequest, "No such process definition.")
	}
	return reply{http.StatusCreated, e.begin(d, c.BusinessKey, c.Variables)}
}

func (e *Engine) onTask(handle func(call, *Task) reply) func(call) reply {
	return func(c call) reply {
		switch t := e.task(c.PathValue("id")); {
		case t == nil:
			return found(t)
		case t.Suspended:
			return failure(http.StatusInternalServerError, "The task is suspended.")
		case e.key != nil && c.Action != string(Claim) && t.Assignee != c.user:
			return failure(http.StatusForbidden, "The task is not this user's.")
		default:
			return handle(c, t)
		}
	}
}

// act never looks at the assignee of a task that it completes.
func (e *Engine) act(c call, t *Task) reply {
	switch op := Op(c.Action); {
	case op == Claim && t.Assignee != "" && t.Assignee != c.Assignee:
		return failure(http.StatusConflict, "The task is already claimed by someone else.")
	case op == Claim:
		t.Assignee = c.Assignee
	case op != Complete:
		return failure(http.StatusBadRequest, "Invalid action.")
	case t.DelegationState == "pending":
		return failure(http.StatusInternalServerError, "A delegated task cannot be completed.")
	default:
		e.finish(t, c.Variables)
	}
	return reply{status: http.StatusOK}
}

func comment(c call, t *Task) reply {
	if c.Message == "" {
		return failure(http.StatusBadRequest, "Comment text is required.")
	}
	t.process.Comments = append(t.process.Comments, c.Message)
	return reply{http.StatusCreated, map[string]string{"author": c.user, "message": c.Message, "taskId": t.ID}}
}
