package mcptool

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"

	"github.com/countersign-engine/countersign/adapters/httptool"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

const (
	// The engine offers no capability, so a server has no ground to ask it for anything.
	greeting = `{"protocolVersion":"` + toolcall.MCPVersion + `","capabilities":{},"clientInfo":{"name":"countersign","version":"1"}}`

	sessionHeader = "Mcp-Session-Id"
	endWithin     = time.Second
	endingAtOnce  = 16
)

// versions are those in which a tool is called as it is in the one that the engine asks for.
var versions = []string{"2024-11-05", "2025-03-26", toolcall.MCPVersion, "2025-11-25"}

// A session serves one call at a time, and only ever one owner's.
type session struct {
	toolcall.Session
	http *httptool.Binding
	// kind and request are those of its latest call.
	kind    toolcall.Kind
	request toolcall.Request
	lastID  int
}

func (b *Binding) newSession(kind toolcall.Kind, request toolcall.Request) *session {
	return &session{http: b.http, kind: kind, request: request}
}

func (s *session) newExchange() *exchange {
	s.lastID++
	return &exchange{session: s, id: strconv.AppendInt(nil, int64(s.lastID), 10)}
}

// open reports a failure as NotSent, since the call itself has not left.
func (s *session) open(ctx context.Context) (report toolcall.Report, opened bool) {
	var agreed struct {
		Version string `json:"protocolVersion"`
	}
	result, report := s.ask(ctx, "initialize", jsontext.Value(greeting))
	if ids := report.Header[sessionHeader]; len(ids) > 0 {
		s.ID = ids[0]
	}
	if json.Unmarshal(result, &agreed, jsontext.AllowInvalidUTF8(true)) != nil {
		return unopened(report, "initialize: "+account(report)), false
	}
	if !slices.Contains(versions, agreed.Version) {
		return unopened(report, fmt.Sprintf("initialize: the server speaks the revision %.40q, and not %s", agreed.Version, toolcall.MCPVersion)), false
	}
	s.Version = agreed.Version
	if report = s.tell(ctx, &toolcall.RPC{Method: "notifications/initialized"}); report.Status/100 != 2 {
		return unopened(report, "notifications/initialized: "+account(report)), false
	}
	return report, true
}

func unopened(report toolcall.Report, fault string) toolcall.Report {
	if report.Delivery != toolcall.NotSent {
		report.Delivery, report.Cause, report.Fault = toolcall.NotSent, toolcall.NoSession, fault
	}
	return report
}

// account says why a request has no result.
func account(report toolcall.Report) string {
	switch refusal := toolcall.ParseRPC(report.Understood()).Error; {
	case report.Fault != "":
		return report.Fault
	case report.Cause != "":
		return string(report.Cause)
	case refusal != nil:
		return fmt.Sprintf("error %d: %.200s", refusal.Code, refusal.Message)
	}
	return fmt.Sprint("status ", report.Status)
}

// ask makes a request that changes nothing. The result is nil unless the server gave one.
func (s *session) ask(ctx context.Context, method string, params jsontext.Value) (jsontext.Value, toolcall.Report) {
	x := s.newExchange()
	draft := s.request.DraftMCP(s.kind, s.Session, &toolcall.RPC{ID: x.id, Method: method, Params: params})
	report := x.run(ctx, draft, func(carrier toolcall.Report) toolcall.Report { return carrier })
	if x.Response.Error != nil {
		return nil, report
	}
	return x.Response.Result, report
}

// tell sends a message that has no response.
func (s *session) tell(ctx context.Context, message *toolcall.RPC) toolcall.Report {
	return s.http.Deliver(ctx, s.request.DraftMCP(s.kind, s.Session, message), s.request)
}

// endAll is a courtesy, so it gives up soon: a server must outlive clients that vanish anyway.
func endAll(sessions []*session) {
	ctx, cancel := context.WithTimeout(context.Background(), endWithin)
	defer cancel()
	var group errgroup.Group
	group.SetLimit(endingAtOnce)
	for _, s := range sessions {
		if s.ID != "" && ctx.Err() == nil {
			group.Go(func() error {
				s.tell(ctx, nil)
				return nil
			})
		}
	}
	_ = group.Wait() // None fails.
}
