package contracts

import (
	"encoding/json"
	"time"
)

// Trace is what happened under one trace id, in the order of the log.
type Trace struct {
	TraceID         string   `json:"traceId"`
	Steps           []Step   `json:"steps"`
	RelatedTraceIDs []string `json:"relatedTraceIds,omitempty" doc:"The other traces of the same conversation and its tasks, oldest first."`
	NextCursor      string   `json:"nextCursor,omitempty" doc:"Pass it as cursor for the rest of a very long trace."`
}

// StepKind groups steps.
type StepKind string

// The kinds of step.
const (
	KindInput        StepKind = "input"
	KindModel        StepKind = "model"
	KindResult       StepKind = "result"
	KindPresentation StepKind = "presentation"
	KindTask         StepKind = "task"
	KindTool         StepKind = "tool"
	KindCommand      StepKind = "command"
	KindConfirmation StepKind = "confirmation"
	KindExecution    StepKind = "execution"
	KindSecurity     StepKind = "security"
)

// Step is one event of a trace.
type Step struct {
	Position  int64           `json:"position"`
	At        time.Time       `json:"at"`
	Kind      StepKind        `json:"kind" enum:"input,model,tool,result,presentation,task,command,confirmation,execution,security"`
	Type      string          `json:"type"`
	CommandID string          `json:"commandId,omitempty"`
	TurnID    string          `json:"turnId,omitempty" doc:"With the types that begin with turn."`
	Details   json.RawMessage `json:"details" doc:"Ids, codes and keyed digests. Its fields depend on the type."`
	Content   json.RawMessage `json:"content,omitempty" doc:"Only with the scope traces.content."`
	Erased    bool            `json:"erased,omitempty" doc:"The step had content, which has been destroyed."`
}

// TraceSummary is one trace in a list.
type TraceSummary struct {
	TraceID  string    `json:"traceId"`
	At       time.Time `json:"at"`
	Type     string    `json:"type" doc:"The type of the first step that matched."`
	Agent    string    `json:"agent,omitempty"`
	Tool     string    `json:"tool,omitempty" doc:"That of its main command, or else of its last read."`
	State    string    `json:"state,omitempty" doc:"That of its main command, or else of its turn."`
	DeviceID string    `json:"deviceId,omitempty"`
}

// TraceList is one page of traces, newest first.
type TraceList struct {
	Items      []TraceSummary `json:"items"`
	NextCursor string         `json:"nextCursor,omitempty"`
}

// Fact is an event as JetStream carries it. It holds no content.
type Fact struct {
	// ID is the same each time that the fact is delivered.
	ID           string    `json:"id"`
	Installation string    `json:"installation"`
	Position     int64     `json:"position"`
	Type         string    `json:"type"`
	Schema       int       `json:"schema"`
	At           time.Time `json:"at"`
	Tenant       string    `json:"tenant,omitempty"`
	TraceID      string    `json:"traceId"`
	// SubjectRef is the keyed reference to whom the event is about, if anybody.
	SubjectRef string `json:"subjectRef,omitempty"`
	// Stream is the command's id, in a fact about a command. Version counts the stream's events from 1.
	Stream  string          `json:"stream"`
	Version int             `json:"version"`
	Details json.RawMessage `json:"details"`
}
