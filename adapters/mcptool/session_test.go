package mcptool_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

func TestASessionIsReusedByOnePersonOnlyAndEndedAtLast(t *testing.T) {
	t.Parallel()
	s := newServer(t, echo)
	usual := s.request(t, usualCall)
	people := []identity.Person{{User: "u1", Subject: "p1"}, {User: "u1", Subject: "p2"}, {User: "u2", Subject: "p1"}}
	var group sync.WaitGroup
	for _, person := range people {
		group.Go(func() {
			request := usual
			request.Principal = &identity.Principal{Tenant: "mercy", Person: person}
			for range 5 {
				s.expect(t, toolcall.Write, request, toolcall.Succeeded)
			}
		})
	}
	group.Wait()
	s.expectRequests(t, "initialize", len(people))
	owners := map[string]string{}
	for _, r := range append(s.requests("notifications/initialized"), s.requests("tools/call")...) {
		session, person := r.header.Get("Mcp-Session-Id"), r.header.Get("Countersign-User")+r.header.Get("Countersign-Subject")
		if owner, known := owners[session]; known && owner != person || r.header.Get("Mcp-Protocol-Version") != toolcall.MCPVersion {
			t.Errorf("a session of %s got %v", owner, r.header)
		}
		owners[session] = person
	}
	stopped, stop := context.WithCancel(t.Context())
	stop()
	s.binding.Tend(stopped)
	s.expectRequests(t, http.MethodDelete, len(people))
}

func TestAWriteIsNeverSentAgainWhateverBecameOfItsSession(t *testing.T) {
	t.Parallel()
	t.Run("a restart", func(t *testing.T) {
		t.Parallel()
		s := newServer(t, echo)
		s.expect(t, toolcall.Read, s.request(t, usualCall), toolcall.Succeeded)
		s.restart()
		if s.expect(t, toolcall.Write, s.request(t, usualCall), toolcall.Succeeded); s.runs.Load() != 2 {
			t.Errorf("the tool ran %d times", s.runs.Load())
		}
		s.expectRequests(t, "tools/call", 2)
		if key := s.requests("ping")[0].header.Get("Idempotency-Key"); key != "" {
			t.Errorf("the ping took the write's key %s", key)
		}
		s.restart()
		s.expect(t, toolcall.Read, s.request(t, usualCall), toolcall.Succeeded)
	})
	for name, c := range map[string]struct {
		script
		want toolcall.Verdict
	}{
		"a 404 every time":         {script{http.StatusNotFound, ""}, toolcall.Failed},
		"a 400 about the session":  {script{http.StatusBadRequest, `{"error":{"code":-32000,"message":"No valid session ID"},"id":null}`}, toolcall.Failed},
		"another 400":              {script{http.StatusBadRequest, "No."}, toolcall.Failed},
		"a 404 from the tool":      {script{http.StatusNotFound, protocolError("-32602", "No such therapy session")}, toolcall.Failed},
		"an error about a session": {script{http.StatusOK, protocolError("-32602", "No such therapy session")}, toolcall.Failed},
		"a 401":                    {script{http.StatusUnauthorized, "session expired"}, toolcall.Failed},
		"a 502":                    {script{http.StatusBadGateway, "session not found"}, toolcall.Unclear},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newServer(t, echo)
			s.expect(t, toolcall.Read, s.request(t, usualCall), toolcall.Succeeded)
			s.instead.Store("tools/call", c.script)
			s.expect(t, toolcall.Write, s.request(t, usualCall), c.want)
			s.expectRequests(t, "tools/call", 2)
		})
	}
}

func TestAFailureToOpenASessionIsNotSent(t *testing.T) {
	t.Parallel()
	for fault, c := range map[string]struct {
		method string
		script
	}{
		"initialize: status 500":                {"initialize", script{http.StatusInternalServerError, ""}},
		"initialize: answer_not_understood":     {"initialize", script{http.StatusOK, "<html>"}},
		"initialize: error -32602: Too new":     {"initialize", script{http.StatusOK, protocolError("-32602", "Too new")}},
		`speaks the revision "1999-01-01"`:      {"initialize", script{http.StatusOK, result(`{"protocolVersion":"1999-01-01"}`)}},
		"notifications/initialized: status 503": {"notifications/initialized", script{http.StatusServiceUnavailable, ""}},
	} {
		s := newServer(t, echo)
		s.instead.Store(c.method, c.script)
		report, _ := s.expect(t, toolcall.Write, s.request(t, usualCall), toolcall.Failed)
		if report.Delivery != toolcall.NotSent || report.Cause != toolcall.NoSession || !strings.Contains(report.Fault, fault) {
			t.Errorf("got %s (%s) %q, want %q", report.Delivery, report.Cause, report.Fault, fault)
		}
		s.expectRequests(t, "tools/call", 0)
	}
}

func TestOpeningASessionEndsWhenTheWriteMustLeave(t *testing.T) {
	t.Parallel()
	s, release := newServer(t, echo), make(chan struct{})
	s.Server = httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-release }))
	defer s.Close()
	defer close(release)
	request := s.request(t, usualCall)
	request.SendBy = time.Now().Add(200 * time.Millisecond)
	if report, _ := s.expect(t, toolcall.Write, request, toolcall.Failed); report.Delivery != toolcall.NotSent || time.Since(request.SendBy) > 30*time.Second {
		t.Errorf("got %s after %v", report.Delivery, time.Since(request.SendBy))
	}
}

func TestASessionWithAnUnansweredWriteIsNeitherReusedNorEndedAtOnce(t *testing.T) {
	t.Parallel()
	s := newServer(t, echo)
	s.instead.Store("tools/call", script{http.StatusOK, "data:\n\n"})
	for range 2 {
		s.expect(t, toolcall.Write, s.request(t, usualCall), toolcall.Unclear)
	}
	s.expectRequests(t, "initialize", 2)
	s.expectRequests(t, http.MethodDelete, 0)
}

func TestALoginsTokenGoesWithEveryMessageAndStaysHidden(t *testing.T) {
	t.Parallel()
	var logins atomic.Int32
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"token":"PRIVATE-token-%d"}`, logins.Add(1))
	}))
	defer issuer.Close()
	s := newServer(t, func(_ context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: call.Extra.Header.Get("Authorization")}}}, nil
	})
	request := s.request(t, `call: {mcp: {url: "${SERVER}", tool: act, timeout: 1m, credential: his}}
credentials:
  - {name: his, tenant: mercy, secrets: {key: "${KEY}"}, login: {http: {url: "`+issuer.URL+`", body: secrets.key}, token: response.body.token}}`)
	report, outcome := s.expect(t, toolcall.Write, request, toolcall.Succeeded)
	if _, transcript := report.Evidence(outcome); string(outcome.Result) != `"Bearer [redacted]"` || strings.Contains(fmt.Sprint(transcript), "PRIVATE") {
		t.Errorf("the result is %s, and the transcript %+v", outcome.Result, transcript)
	}
	for _, method := range []string{"initialize", "notifications/initialized", "tools/call"} {
		header := s.requests(method)[0].header
		if header.Get("Authorization") != "Bearer PRIVATE-token-1" || (header.Get("Idempotency-Key") != "") != (method == "tools/call") {
			t.Errorf("%s came with %v", method, header)
		}
	}
}
