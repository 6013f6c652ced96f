package mcptool_test

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign-engine/countersign/domain/toolcall"
)

func result(json string) string { return `{"jsonrpc":"2.0","id":ID,"result":` + json + `}` }

func protocolError(code, message string) string {
	return `{"jsonrpc":"2.0","id":ID,"error":{"code":` + code + `,"message":"` + message + `"}}`
}

func TestWhatAnAnswerMeansByDefault(t *testing.T) {
	t.Parallel()
	const (
		good, bad, unclear = toolcall.Succeeded, toolcall.Failed, toolcall.Unclear
		progress           = "data: " + `{"jsonrpc":"2.0","method":"notifications/progress"}` + "\n\n"
		empty              = `{"content":[]}`
	)
	for name, c := range map[string]struct {
		answer      string
		write, read toolcall.Verdict
		result      string
	}{
		"structured content":         {result(`{"content":[{"type":"text","text":"no"}],"structuredContent":{"n":9007199254740993}}`), good, good, `{"n":9007199254740993}`},
		"text that is JSON":          {result(`{"content":[{"type":"text","text":"{\"n\": 9007199254740993}"}],"structuredContent":null}`), good, good, `{"n":9007199254740993}`},
		"other text":                 {result(`{"content":[{"type":"text","text":"Booked \ud83d"}]}`), good, good, "\"Booked \uFFFD\""},
		"several blocks":             {result(`{"content":[{"text":"a","type":"text"},{"type":"image"}]}`), good, good, `[{"text":"a","type":"text"},{"type":"image"}]`},
		"no content":                 {"\uFEFF" + result(empty), good, good, ""},
		"a stream with CRLF":         {"id: 1\r\ndata:\r\n\r\n: hello\r\n\r\n" + progress + "data: " + result(empty) + "\r\n\r\n", good, good, ""},
		"isError":                    {result(`{"content":[],"isError":true}`), unclear, bad, ""},
		"isError as text":            {result(`{"content":[],"isError":"true"}`), unclear, unclear, ""},
		"isError twice":              {result(`{"content":[],"isError":true,"isError":false}`), unclear, unclear, ""},
		"invalid parameters":         {protocolError("-32602", "Unknown tool"), bad, bad, ""},
		"an unknown method":          {protocolError("-32601", "Method not found"), bad, bad, ""},
		"an internal error":          {protocolError("-32603", "Oops"), unclear, unclear, ""},
		"invalid output":             {protocolError("-32602", "Invalid structured content for tool act"), unclear, unclear, ""},
		"an error after progress":    {progress + "data: " + protocolError("-32602", "No such slot") + "\n\n", unclear, unclear, ""},
		"a result with an error":     {`{"id":ID,"result":` + empty + `,"error":{"code":-32602}}`, unclear, unclear, ""},
		"another request's result":   {`{"id":99,"result":` + empty + `}`, unclear, unclear, ""},
		"a promise of a result":      {result(`{"task":{"taskId":"1"}}`), unclear, unclear, ""},
		"a request for input":        {result(`{"content":[],"resultType":"input_required"}`), unclear, unclear, ""},
		"a sign-in page":             {"<html>Sign in</html>", unclear, unclear, ""},
		"nothing":                    {"", unclear, unclear, ""},
		"a stream that could resume": {"id: 7\nretry: 1\n" + progress, unclear, unclear, ""},
		"questions without end":      {strings.Repeat("data: "+`{"id":"q","method":"ping"}`+"\n\n", 100) + "data: " + result(empty) + "\n\n", unclear, unclear, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newServer(t, echo)
			s.instead.Store("tools/call", script{http.StatusOK, c.answer})
			request := s.request(t, usualCall)
			s.expect(t, toolcall.Read, request, c.read)
			if _, outcome := s.expect(t, toolcall.Write, request, c.write); string(outcome.Result) != c.result {
				t.Errorf("the result is %s, want %s", outcome.Result, c.result)
			}
			s.expectRequests(t, "tools/call", 2)
			s.expectRequests(t, http.MethodGet, 0)
		})
	}
}

func TestArgumentsAndRulesKeepIntegersExact(t *testing.T) {
	t.Parallel()
	s := newServer(t, echo)
	request := s.request(t, `call:
      mcp: {url: "${SERVER}", tool: act, timeout: 1m, arguments: '{"next": args.n + 2, "for": subject}'}
      succeeded: response.body.next == 9007199254740995 && !response.isError
    check: {mcp: {url: "${SERVER}", tool: act, timeout: 1m}}
    status: {mcp: {url: "${SERVER}", tool: act, timeout: 1m}, succeeded: "true"}`)
	for kind, want := range map[toolcall.Kind]string{
		toolcall.Write:  `{"for":"p1","next":9007199254740995}`,
		toolcall.Check:  `{"n":9007199254740993}`,
		toolcall.Status: `{"commandId":"` + request.Command.String() + `"}`,
	} {
		if _, outcome := s.expect(t, kind, request, toolcall.Succeeded); string(outcome.Result) != want {
			t.Errorf("the %s gave %s, want %s", kind, outcome.Result, want)
		}
	}
	request.Arguments = []byte(`{}`)
	if report, _ := s.expect(t, toolcall.Write, request, toolcall.Failed); report.Cause != toolcall.NotBuilt || request.Buildable() == nil {
		t.Errorf("arguments that cannot be mapped gave %s", report.Cause)
	}
	s.expectRequests(t, "tools/call", 3)
}

func TestARuleCanTakeIsErrorForARefusal(t *testing.T) {
	t.Parallel()
	s := newServer(t, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: "The slot is taken."}}}, nil
	})
	request := s.request(t, `call: {mcp: {url: "${SERVER}", tool: act, timeout: 1m}, succeeded: response.status == 200, failed: response.isError, reason: response.body}`)
	if _, outcome := s.expect(t, toolcall.Write, request, toolcall.Failed); outcome.Reason != "The slot is taken." {
		t.Errorf("the reason is %q", outcome.Reason)
	}
}

func TestAToolThatTheServerLacksFails(t *testing.T) {
	t.Parallel()
	s := newServer(t, echo)
	s.expect(t, toolcall.Write, s.request(t, `call: {mcp: {url: "${SERVER}", tool: other, timeout: 1m}}`), toolcall.Failed)
}

func TestAServersQuestionsAreDeclined(t *testing.T) {
	t.Parallel()
	s := newServer(t, func(ctx context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if err := call.Session.Ping(ctx, nil); err != nil || !strings.Contains(string(call.Params.Arguments), "ask") {
			return &mcp.CallToolResult{}, err
		}
		//nolint:staticcheck // Servers of the revision that the engine speaks still sample.
		if _, err := call.Session.CreateMessage(ctx, &mcp.CreateMessageParams{}); err == nil {
			t.Error("the server could sample")
		}
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "Not booked, then."}}}, nil
	})
	request := s.request(t, usualCall)
	s.expect(t, toolcall.Write, request, toolcall.Succeeded)
	request.Arguments = []byte(`{"ask":true}`)
	if report, _ := s.expect(t, toolcall.Write, request, toolcall.Unclear); report.Cause != toolcall.Declined {
		t.Errorf("the cause is %s", report.Cause)
	}
	// The SDK does not elicit from a client that has not offered it.
	s.instead.Store("tools/call", script{http.StatusOK, "data: " + `{"id":"q","method":"elicitation/create"}` + "\n\ndata: " + result(`{"content":[]}`) + "\n\n"})
	s.expect(t, toolcall.Write, request, toolcall.Unclear)
	if replies := s.requests(http.MethodPost); !strings.Contains(replies[len(replies)-1].body, `"id":"q","result":{"action":"decline"}`) {
		t.Errorf("the server was told %s", replies[len(replies)-1].body)
	}
}
