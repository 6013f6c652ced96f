package catalog

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/countersign-engine/countersign/domain/wording"
)

var abandonAfter = span{30 * time.Second, time.Hour}

// Agent is a model with its instructions, the tools that it may read with, and the tasks that it serves.
type Agent struct {
	Name, Tenant string
	Instructions string
	// Skills are paths in Catalog.Skills.
	Skills []string
	// Tools are all L0.
	Tools        []*Tool
	Tasks        []*Task
	TimeZone     *time.Location
	Language     wording.Language
	AbandonAfter time.Duration

	// wishes are its target and then its fallbacks.
	wishes  []wish
	phrases map[wording.Language]map[string]string
}

// Agent finds an agent within a tenant.
func (c *Catalog) Agent(tenant, name string) (*Agent, bool) {
	agent, ok := c.agentsByName[scopedName{tenant, name}]
	return agent, ok
}

// Voice is how the agent speaks a language, or its own if none is given.
func (a *Agent) Voice(language wording.Language) wording.Voice {
	language = cmp.Or(language, a.Language)
	return wording.Voice{Language: language, Own: a.phrases[language]}
}

// Tool returns the agent's tool of that name, or nil.
func (a *Agent) Tool(name string) *Tool {
	return find(a.Tools, func(t *Tool) bool { return t.Name == name })
}

// Task returns the agent's task of that name, or nil.
func (a *Agent) Task(name string) *Task {
	return find(a.Tasks, func(t *Task) bool { return t.Name == name })
}

// TaskSearchedBy returns the task whose search is this tool, or nil.
func (a *Agent) TaskSearchedBy(tool string) *Task {
	return find(a.Tasks, func(t *Task) bool { return t.Search.Name == tool })
}

func find[T any](all []*T, matches func(*T) bool) *T {
	if i := slices.IndexFunc(all, matches); i >= 0 {
		return all[i]
	}
	return nil
}

func (c *compiler) addAgent(entry AgentEntry, at position) {
	a := &Agent{
		Name: c.id(entry.Name, at.key("name")), Tenant: c.id(entry.Tenant, at.key("tenant")),
		Instructions: c.expand(entry.Instructions, at.key("instructions")),
		TimeZone:     c.timeZone(entry.TimeZone, at.key("timeZone")), Language: c.language(entry.Language, at.key("language")),
		AbandonAfter: c.duration(entry.AbandonAfter, at.key("abandonAfter"), abandonAfter),
	}
	c.addWishes(a, entry, at)
	a.Skills = c.skills(a, entry.Skills, at.key("skills"))
	for i, name := range entry.Tools {
		tool := c.toolOfRisk(a.Tenant, name, L0, "a model may only read", at.key("tools").index(i))
		if tool != nil && a.Tool(tool.Name) == nil {
			a.Tools = append(a.Tools, tool)
		}
	}
	c.keepFromModel(a, at.key("tools"))
	each(c, entry.Tasks, at.key("tasks"), func(task TaskEntry, at position) { c.addTask(a, task, at) })
	if entry.Wording != nil {
		a.phrases = map[wording.Language]map[string]string{wording.English: entry.Wording.English, wording.Chinese: entry.Wording.Chinese}
		c.checkPhrases(entry.Wording.English, at.key("wording").key("en"))
		c.checkPhrases(entry.Wording.Chinese, at.key("wording").key("zh"))
	}
	if _, taken := c.catalog.Agent(a.Tenant, a.Name); taken {
		c.failf(at.key("name"), "%q is already the name of an agent in this tenant; rename one", entry.Name)
	}
	c.catalog.agentsByName[scopedName{a.Tenant, a.Name}] = a
}

func (c *compiler) language(written string, at position) wording.Language {
	language := cmp.Or(wording.Language(c.expand(written, at)), wording.English)
	if language != wording.English && language != wording.Chinese {
		c.failf(at, "%.80q is not a language that the engine speaks; use en or zh", written)
	}
	return language
}

// checkPhrases needs the same placeholders as the standard text, so that no rewording can leave out what is confirmed.
func (c *compiler) checkPhrases(phrases map[string]string, at position) {
	for _, name := range slices.Sorted(maps.Keys(phrases)) {
		if strings.HasPrefix(name, wording.TaskName) || strings.HasPrefix(name, wording.CriterionName) {
			continue
		}
		standard := wording.Voice{}.Text(wording.Phrase(name))
		if want := wording.Placeholders(standard); standard == "" {
			c.failf(at.key(name), "is not a phrase; use task.NAME, criterion.NAME or one of %v", wording.Phrases())
		} else if !slices.Equal(wording.Placeholders(phrases[name]), want) {
			c.failf(at.key(name), "must hold exactly the placeholders %v, as in %q", want, standard)
		}
	}
}
