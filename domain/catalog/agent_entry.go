package catalog

// AgentEntry is an agent as written.
type AgentEntry struct {
	Name         string        `json:"name" doc:"Names the agent within its tenant."`
	Tenant       string        `json:"tenant" doc:"The tenant that the agent belongs to."`
	Provider     string        `json:"provider,omitempty" doc:"A provider of its tenant. Default: the workspace's."`
	Model        string        `json:"model,omitempty" doc:"One of the provider's models. Default: the first that the workspace allows."`
	Fallback     []TargetEntry `json:"fallback,omitempty" doc:"What to ask, in order, when that fails before any text was sent."`
	Instructions string        `json:"instructions,omitempty" doc:"What the model is told first."`
	Skills       []string      `json:"skills,omitempty" doc:"Instruction files that the model is told next, each TENANT/NAME.md in the skills folder."`
	Tools        []string      `json:"tools,omitempty" doc:"The L0 tools that the model may call, where the client is granted them."`
	TimeZone     string        `json:"timeZone,omitempty" doc:"Decides when a day begins, such as Asia/Shanghai. Default: UTC."`
	Language     string        `json:"language,omitempty" enum:"en,zh" doc:"Spoken until the user's words show another. Default: en."`
	AbandonAfter string        `json:"abandonAfter,omitempty" doc:"How long a turn runs on with nobody reading or polling it. Default: 30s."`
	Wording      *WordingEntry `json:"wording,omitempty" doc:"Replaces what the engine itself says."`
	Tasks        []TaskEntry   `json:"tasks,omitempty" doc:"What users can get done."`
}

// WordingEntry is an agent's own phrases, by language.
type WordingEntry struct {
	English map[string]string `json:"en,omitempty" doc:"Phrases in English."`
	Chinese map[string]string `json:"zh,omitempty" doc:"Phrases in Chinese."`
}

// TaskEntry is a task as written.
type TaskEntry struct {
	Name         string             `json:"name" doc:"Names the task within its agent."`
	Search       string             `json:"search" doc:"One of the agent's tools. Its arguments are the task's criteria, and its input is their schema."`
	Candidates   CandidatesEntry    `json:"candidates" doc:"How the search's result becomes a numbered list."`
	Loosen       []LoosenEntry      `json:"loosen,omitempty" doc:"What to try, in order, when the criteria find nothing."`
	Hold         *HoldEntry         `json:"hold,omitempty" doc:"The L1 write that a choice runs. Its tool's undo releases it."`
	Prepare      PrepareEntry       `json:"prepare" doc:"The L2 write that is then prepared."`
	Presentation *PresentationEntry `json:"presentation,omitempty" doc:"An optional view of the candidates."`
}

// CandidatesEntry is a task's candidates as written.
type CandidatesEntry struct {
	Items     string   `json:"items" doc:"CEL over result and criteria that gives a list."`
	ID        string   `json:"id" doc:"CEL over item that gives its stable id."`
	Label     string   `json:"label" doc:"CEL over item and language that gives what is spoken."`
	Names     []string `json:"names,omitempty" doc:"CEL over item, each giving a name, time or date by which a user may pick it."`
	Limit     *int     `json:"limit,omitempty" minimum:"1" maximum:"50" doc:"How many are offered. Default: 10."`
	ExpiresIn string   `json:"expiresIn,omitempty" doc:"How long the list can be chosen from. Default: 10m."`
}

// LoosenEntry is one way of loosening criteria, as written.
type LoosenEntry struct {
	When string   `json:"when,omitempty" doc:"CEL over criteria. The step is skipped unless it is true."`
	Drop []string `json:"drop,omitempty" doc:"The criteria to leave out."`
	Set  string   `json:"set,omitempty" doc:"CEL over criteria that gives a map of criteria to replace."`
}

// HoldEntry is a task's hold as written.
type HoldEntry struct {
	Tool      string `json:"tool" doc:"An L1 tool."`
	Arguments string `json:"arguments" doc:"CEL over item that gives its arguments."`
	ExpiresAt string `json:"expiresAt,omitempty" doc:"CEL over hold, its result, that gives an RFC 3339 time. The prepared command expires no later."`
}

// PrepareEntry is a task's final write as written.
type PrepareEntry struct {
	Tool      string `json:"tool" doc:"An L2 tool."`
	Arguments string `json:"arguments" doc:"CEL over item and hold that gives its arguments."`
	Summary   string `json:"summary,omitempty" doc:"CEL over item, hold, label and language that replaces the tool's summary."`
}

// PresentationEntry is a task's presentation as written.
type PresentationEntry struct {
	View string `json:"view" doc:"CEL over candidates, criteria, relaxed and language that gives the view."`
	Tool string `json:"tool,omitempty" doc:"An L0 tool that renders: it gets the view as its arguments, and its result is sent instead."`
}
