package contracts

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"time"
)

// EvidenceRequest says how much evidence is wanted.
type EvidenceRequest struct {
	Content bool `json:"content,omitempty" doc:"Include content. It needs the scope traces.content, and is recorded in the command's trace."`
	Ask     bool `json:"ask,omitempty" doc:"Make the tool's status call now, if the command is UNKNOWN and the tool has one."`
}

// Evidence is what is known of one command.
type Evidence struct {
	Command  Command       `json:"command"`
	Steps    []Step        `json:"steps" doc:"The command's own events, oldest first."`
	LeaseEnd time.Time     `json:"leaseEnd,omitzero" doc:"With UNKNOWN, the end of the time in which the engine may have been sending the write."`
	CanAsk   bool          `json:"canAsk" doc:"The command is UNKNOWN, and its tool has a status call that can be made."`
	Watched  bool          `json:"watched" doc:"The engine repeats that call, and settles the command on a clear answer."`
	Answer   *StatusAnswer `json:"answer,omitempty" doc:"With ask, what the status call has just said."`
}

// StatusAnswer is one answer to a status call. Asking changes no command.
type StatusAnswer struct {
	At      time.Time       `json:"at"`
	Verdict string          `json:"verdict" doc:"What the catalog's rules make of it."`
	Call    json.RawMessage `json:"call" doc:"Its delivery, HTTP status and duration, as in a step's details."`
	Content json.RawMessage `json:"content,omitempty" doc:"What was sent and answered, as in a step's content."`
}

// Backlog is the work that waits.
type Backlog struct {
	Commands      []StateCount  `json:"commands" doc:"The tenant's commands that are open or UNKNOWN, as far as the views have followed the log."`
	Followers     []FollowerLag `json:"followers" doc:"For the whole installation."`
	SecondsBehind int64         `json:"secondsBehind" doc:"The age of the oldest event that the views lack."`
}

// StateCount counts the commands in one state.
type StateCount struct {
	State State `json:"state"`
	Count int64 `json:"count"`
}

// FollowerLag counts the events that a follower of the log has yet to see.
type FollowerLag struct {
	Name   string `json:"name"`
	Events int64  `json:"events"`
}

// SecurityEvent is a refusal, a screening, a reading of content, or a change to access or custody.
type SecurityEvent struct {
	At      time.Time       `json:"at"`
	Type    string          `json:"type"`
	TraceID string          `json:"traceId"`
	Details json.RawMessage `json:"details" doc:"Ids and codes, as in a step."`
}

// SecurityEventList is one page of security events, newest first.
type SecurityEventList struct {
	Items      []SecurityEvent `json:"items"`
	NextCursor string          `json:"nextCursor,omitempty"`
}

// Funnel says how far the conversations that were opened on some days have come.
type Funnel struct {
	From   string        `json:"from"`
	To     string        `json:"to"`
	Agents []AgentFunnel `json:"agents"`
}

// AgentFunnel counts each of an agent's conversations once at every stage that one of its tasks has reached.
type AgentFunnel struct {
	Agent     string `json:"agent"`
	Opened    int64  `json:"opened"`
	Searched  int64  `json:"searched"`
	Chosen    int64  `json:"chosen"`
	Proposed  int64  `json:"proposed" doc:"The final write was prepared for the user to confirm."`
	Completed int64  `json:"completed" doc:"That write succeeded."`
}

// Evidence gathers what is known of a command. It needs the scope operate.
func (c Client) Evidence(ctx context.Context, id string, request EvidenceRequest) (Evidence, error) {
	return send[Evidence](ctx, c, http.MethodPost, "/v2/commands/"+url.PathEscape(id)+"/evidence", request)
}

// Backlog counts the work that waits. It needs the scope operate.
func (c Client) Backlog(ctx context.Context) (Backlog, error) {
	return send[Backlog](ctx, c, http.MethodGet, "/v2/backlog", noBody{})
}

// SecurityEvents lists those of one type, or all if it is empty. It needs the scope operate.
func (c Client) SecurityEvents(ctx context.Context, eventType string, page Page) (SecurityEventList, error) {
	return send[SecurityEventList](ctx, c, http.MethodGet, "/v2/security-events"+page.query(map[string]string{"type": eventType}), noBody{})
}

// Funnel takes days as Usage does, and covers the caller's tenant.
func (c Client) Funnel(ctx context.Context, from, to string) (Funnel, error) {
	return send[Funnel](ctx, c, http.MethodGet, "/v2/funnel"+Page{}.query(map[string]string{"from": from, "to": to}), noBody{})
}
