package catalog

import (
	"slices"
	"time"

	"github.com/countersign-engine/countersign/domain/expression"
)

const (
	defaultCandidates = 10
	maxCandidates     = 50
	maxLoosenings     = 8
)

var candidatesExpire = span{10 * time.Minute, 24 * time.Hour}

// Task is something that a user gets done by searching, choosing and confirming.
type Task struct {
	Name       string
	Search     *Tool
	Candidates Candidates
	Loosen     []Loosening
	// Hold and Presentation are nil for a task that has none.
	Hold         *Step
	Prepare      Step
	Presentation *Presentation
}

// Candidates says how a search's result becomes a list.
type Candidates struct {
	Items, ID, Label *expression.Program
	Names            []*expression.Program
	Limit            int
	ExpiresIn        time.Duration
}

// Loosening is one change to criteria that found nothing. When and Set may be nil.
type Loosening struct {
	When, Set *expression.Program
	Drop      []string
}

// Step is a write that follows from a choice. ExpiresAt and Summary may be nil.
type Step struct {
	Tool                          *Tool
	Arguments, ExpiresAt, Summary *expression.Program
}

// Presentation makes a view of candidates. Tool may be nil.
type Presentation struct {
	View *expression.Program
	Tool *Tool
}

var (
	itemVariable     = expression.Variable{Name: "item"}
	holdVariable     = expression.Variable{Name: "hold"}
	languageVariable = expression.Variable{Name: "language", Type: expression.String}
)

func (c *compiler) addTask(a *Agent, entry TaskEntry, at position) {
	t := &Task{Name: c.id(entry.Name, at.key("name")), Search: a.Tool(c.expand(entry.Search, at.key("search")))}
	switch {
	case a.Task(t.Name) != nil:
		c.failf(at.key("name"), "%q is already the name of a task of this agent; rename one", entry.Name)
	case t.Search == nil:
		c.failf(at.key("search"), "%.80q is not among the agent's tools; add it there", entry.Search)
		return
	case a.TaskSearchedBy(t.Search.Name) != nil:
		c.failf(at.key("search"), "another task of this agent searches with %s; give each its own tool", t.Search.Name)
	}
	criteria := argsVariable(t.Search.Input)
	criteria.Name = "criteria"
	t.Candidates = c.candidates(entry.Candidates, criteria, at.key("candidates"))
	t.Loosen = c.loosenings(entry.Loosen, criteria, at.key("loosen"))
	t.Hold = c.hold(a.Tenant, entry.Hold, at.key("hold"))
	t.Prepare = c.prepare(a.Tenant, entry.Prepare, t.Hold != nil, at.key("prepare"))
	t.Presentation = c.presentation(a.Tenant, entry.Presentation, criteria, at.key("presentation"))
	a.Tasks = append(a.Tasks, t)
}

// candidates cannot read the person, since labels are shown to the model.
func (c *compiler) candidates(entry CandidatesEntry, criteria expression.Variable, at position) Candidates {
	item := []expression.Variable{itemVariable}
	candidates := Candidates{
		Items:     c.expression(entry.Items, at.key("items"), expression.List, []expression.Variable{{Name: "result"}, criteria}),
		ID:        c.expression(entry.ID, at.key("id"), expression.Scalar, item),
		Label:     c.expression(entry.Label, at.key("label"), expression.String, append(item, languageVariable)),
		Limit:     count(c, entry.Limit, defaultCandidates, maxCandidates, at.key("limit")),
		ExpiresIn: c.duration(entry.ExpiresIn, at.key("expiresIn"), candidatesExpire),
	}
	for i, source := range entry.Names {
		candidates.Names = append(candidates.Names, c.expression(source, at.key("names").index(i), expression.Scalar, item))
	}
	return candidates
}

func (c *compiler) loosenings(entries []LoosenEntry, criteria expression.Variable, list position) (all []Loosening) {
	if len(entries) > maxLoosenings {
		c.failf(list, "has more than %d steps, each of which is a search; remove some", maxLoosenings)
	}
	for i, entry := range entries {
		at, variables := list.index(i), []expression.Variable{criteria}
		if len(entry.Drop) == 0 && entry.Set == "" {
			c.failf(at, "changes nothing; give it drop or set")
		}
		for j, name := range entry.Drop {
			if _, known := criteria.Fields[name]; criteria.Fields != nil && !known {
				c.failf(at.key("drop").index(j), "%.80q is not an argument of the search tool; name one that is", name)
			}
		}
		all = append(all, Loosening{
			When: c.expression(entry.When, at.key("when"), expression.Bool, variables),
			Set:  c.expression(entry.Set, at.key("set"), expression.Object, variables), Drop: entry.Drop,
		})
	}
	return all
}

func (c *compiler) hold(tenant string, entry *HoldEntry, at position) *Step {
	if entry == nil {
		return nil
	}
	step := &Step{
		Tool:      c.toolOfRisk(tenant, entry.Tool, L1, "a choice may only run a reversible write", at.key("tool")),
		Arguments: c.expression(entry.Arguments, at.key("arguments"), expression.Object, append(slices.Clip(personVariables), itemVariable)),
		ExpiresAt: c.expression(entry.ExpiresAt, at.key("expiresAt"), expression.String, []expression.Variable{holdVariable}),
	}
	if step.Tool != nil && (step.Tool.Undo == nil || step.Tool.Undo.Tool.Risk != L1) {
		c.warnf(at.key("tool"), "%s has no L1 undo, so a hold that is given up stays until it expires", step.Tool.Name)
	}
	return step
}

func (c *compiler) prepare(tenant string, entry PrepareEntry, held bool, at position) Step {
	variables := append(slices.Clip(personVariables), itemVariable)
	if held {
		variables = append(variables, holdVariable)
	}
	return Step{
		Tool:      c.toolOfRisk(tenant, entry.Tool, L2, "a task ends with a write that the user confirms", at.key("tool")),
		Arguments: c.expression(entry.Arguments, at.key("arguments"), expression.Object, variables),
		Summary: c.expression(entry.Summary, at.key("summary"), expression.String,
			append(variables, languageVariable, expression.Variable{Name: "label", Type: expression.String})),
	}
}

func (c *compiler) presentation(tenant string, entry *PresentationEntry, criteria expression.Variable, at position) *Presentation {
	if entry == nil {
		return nil
	}
	p := &Presentation{View: c.expression(entry.View, at.key("view"), expression.Object, []expression.Variable{
		{Name: "candidates", Type: expression.List}, {Name: "relaxed", Type: expression.List}, criteria, languageVariable,
	})}
	if entry.Tool != "" {
		p.Tool = c.toolOfRisk(tenant, entry.Tool, L0, "a presentation changes nothing", at.key("tool"))
	}
	return p
}
