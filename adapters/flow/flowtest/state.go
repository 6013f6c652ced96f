package flowtest

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/google/uuid"
)

type definition struct {
	ID        string `json:"id"`
	Key       string `json:"key"`
	Version   int    `json:"version"`
	TenantID  string `json:"tenantId"`
	Suspended bool   `json:"suspended"`

	steps []string
}

// Process is a process instance, running or ended.
type Process struct {
	ID           string `json:"id"`
	URL          string `json:"url"`
	BusinessKey  string `json:"businessKey"`
	DefinitionID string `json:"processDefinitionId"`
	TenantID     string `json:"tenantId"`
	Ended        bool   `json:"ended"`
	// Variables holds only the last value of each, as Flowable's history does.
	Variables map[string]Variable `json:"-"`
	Comments  []string            `json:"-"`

	definition *definition
}

// Variable is a process variable as the API spells it.
type Variable struct {
	Name  string          `json:"name"`
	Type  string          `json:"type"`
	Value json.RawMessage `json:"value"`
}

// Task is an open user task. It does not show its business key.
type Task struct {
	ID              string `json:"id"`
	Name            string `json:"name"`
	Assignee        string `json:"assignee,omitempty"`
	Suspended       bool   `json:"suspended"`
	DelegationState string `json:"delegationState,omitempty"`
	ProcessID       string `json:"processInstanceId"`
	DefinitionID    string `json:"processDefinitionId"`
	TenantID        string `json:"tenantId"`

	process *Process
	step    int
}

func find[T any](among []*T, matches func(*T) bool) *T {
	for _, candidate := range slices.Backward(among) {
		if matches(candidate) {
			return candidate
		}
	}
	return nil
}

// Deploy adds the next version of a process whose user tasks come one after another, each unclaimed.
// Completing one with the variable approved false ends the process.
func (e *Engine) Deploy(key, tenant string, steps ...string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	d := &definition{Key: key, TenantID: tenant, Version: 1, steps: steps}
	if earlier := e.latest(key, tenant); earlier != nil {
		d.Version = earlier.Version + 1
	}
	d.ID = fmt.Sprintf("%s:%d:%s", key, d.Version, uuid.New())
	e.definitions = append(e.definitions, d)
}

func (e *Engine) latest(key, tenant string) *definition {
	return find(e.definitions, func(d *definition) bool { return d.Key == key && d.TenantID == tenant })
}

// Begin starts the latest version as some other program would, and returns its first task's id.
func (e *Engine) Begin(key, tenant, businessKey string) string {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.begin(e.latest(key, tenant), businessKey, nil)
	return e.tasks[len(e.tasks)-1].ID
}

func (e *Engine) begin(d *definition, businessKey string, variables []Variable) *Process {
	p := &Process{
		ID: uuid.NewString(), BusinessKey: businessKey, DefinitionID: d.ID, TenantID: d.TenantID,
		Variables: map[string]Variable{}, definition: d,
	}
	p.URL, e.processes = e.URL+"/runtime/process-instances/"+p.ID, append(e.processes, p)
	e.advance(p, 0, variables)
	return p
}

func (e *Engine) advance(p *Process, step int, variables []Variable) {
	for _, v := range variables {
		p.Variables[v.Name] = v
	}
	if p.Ended = step == len(p.definition.steps) || string(p.Variables["approved"].Value) == "false"; !p.Ended {
		e.tasks = append(e.tasks, &Task{
			ID: uuid.NewString(), Name: p.definition.steps[step], ProcessID: p.ID, DefinitionID: p.DefinitionID, TenantID: p.TenantID,
			process: p, step: step,
		})
	}
}

func (e *Engine) task(id string) *Task {
	return find(e.tasks, func(t *Task) bool { return t.ID == id })
}

// Edit changes an open task as somebody at the engine's own screens would.
func (e *Engine) Edit(taskID string, edit func(*Task)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	edit(e.task(taskID))
}

// Assign claims or reassigns an open task.
func (e *Engine) Assign(taskID, user string) { e.Edit(taskID, func(t *Task) { t.Assignee = user }) }

// Finish completes an open task as some other program would.
func (e *Engine) Finish(taskID string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.finish(e.task(taskID), nil)
}

func (e *Engine) finish(t *Task, variables []Variable) {
	e.tasks = slices.DeleteFunc(e.tasks, func(open *Task) bool { return open == t })
	e.advance(t.process, t.step+1, variables)
}

// Processes returns copies of all that have had the business key, oldest first.
func (e *Engine) Processes(businessKey string) (found []Process) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, p := range e.processes {
		if copied := *p; p.BusinessKey == businessKey {
			copied.Variables, copied.Comments = maps.Clone(p.Variables), slices.Clone(p.Comments)
			found = append(found, copied)
		}
	}
	return found
}

// OpenTask returns the id of the newest open task under the business key, or "".
func (e *Engine) OpenTask(businessKey string) string {
	e.mu.Lock()
	defer e.mu.Unlock()
	if t := find(e.tasks, func(t *Task) bool { return t.process.BusinessKey == businessKey }); t != nil {
		return t.ID
	}
	return ""
}
