package toolcall

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign-engine/countersign/domain/payload"
)

// The causes that only MCP has.
const (
	NoSession Cause = "session_not_opened"
	// Declined means that the server asked for something in the middle of a call, and did not get it.
	Declined Cause = "request_declined"
)

// RPC is a JSON-RPC message. Its values stay as they were written, so no number is rounded.
type RPC struct {
	Version string         `json:"jsonrpc"`
	ID      jsontext.Value `json:"id,omitzero"`
	Method  string         `json:"method,omitzero"`
	Params  jsontext.Value `json:"params,omitzero"`
	Result  jsontext.Value `json:"result,omitzero"`
	Error   *RPCError      `json:"error,omitzero"`
}

// RPCError is a protocol error.
type RPCError struct {
	Code    int            `json:"code"`
	Message string         `json:"message"`
	Data    jsontext.Value `json:"data,omitzero"`
}

// anyText lets through the half characters that a server leaves when it cuts a string.
var anyText = jsontext.AllowInvalidUTF8(true)

// ParseRPC returns an empty message for anything else.
func ParseRPC(data []byte) (m RPC) {
	if json.Unmarshal(payload.Dialect{}.Read("", data).Text, &m, anyText) != nil {
		return RPC{}
	}
	return m
}

func (m RPC) encode() []byte {
	m.Version = "2.0"
	data, _ := json.Marshal(m, anyText) // Its values have been parsed or built as JSON.
	return data
}

// Answers reports whether the message is the response to the request with that id.
func (m RPC) Answers(id jsontext.Value) bool {
	return m.Method == "" && bytes.Equal(m.ID, id) && (m.Result.Kind() == '{') != (m.Error != nil)
}

// Reply is all that a server has said to one request.
type Reply struct {
	// Response is empty unless it Answers the request.
	Response RPC
	// Running means that another message came first, so the tool had begun. Declined means that one was refused.
	Running, Declined bool
}

// The statuses that stand for a response, so that one set of rules serves HTTP and MCP.
const (
	statusResult     = 200
	statusNeverRan   = 400
	statusToolSaysNo = 422
)

var (
	// beforeTheTool are the codes for a parse error, an invalid request, an unknown method and invalid parameters.
	beforeTheTool = []int{-32700, -32600, -32601, -32602}
	// afterTheTool finds the TypeScript SDK's complaints about what a tool returned, which it also calls invalid parameters.
	afterTheTool = regexp.MustCompile(`(?i)output|structured ?content|result`)
)

// Report puts the reply to a tool call in place of the 2xx that carried it.
func (reply Reply) Report(kind Kind, carrier Report) Report {
	r := Report{Delivery: Answered, Status: statusServerError, Header: carrier.Header}
	if refusal := reply.Response.Error; refusal != nil {
		if slices.Contains(beforeTheTool, refusal.Code) && !reply.Running && !afterTheTool.MatchString(refusal.Message) {
			r.Status = statusNeverRan
		}
		r.Body, _ = json.Marshal(refusal, anyText) // It has been parsed.
		return r
	}
	var result toolResult
	if json.Unmarshal(reply.Response.Result, &result, anyText) != nil || !result.complete() {
		return carrier.Unsettled()
	}
	r.Body, r.IsError = result.body(), result.IsError
	switch {
	case result.IsError && kind == Write:
		// Every SDK reports a tool's exception in this way, also one that came after the commit.
	case result.IsError:
		r.Status = statusToolSaysNo
	case reply.Declined && (kind == Write || kind == Check):
		// A tool that was denied its question may say so in an ordinary result.
		r.Delivery, r.Cause, r.Status = InDoubt, Declined, carrier.Status
	default:
		r.Status = statusResult
	}
	return r
}

// Unsettled is the report of a 2xx that proves nothing, since it did not carry the answer.
func (r Report) Unsettled() Report {
	if r.Delivery = InDoubt; r.Cause == "" {
		r.Cause = NotUnderstood
	}
	return r
}

type toolResult struct {
	Content    jsontext.Value `json:"content"`
	Structured jsontext.Value `json:"structuredContent"`
	IsError    bool           `json:"isError"`
	Type       string         `json:"resultType"`
}

// complete is false for the promise of a later result, and for a request for more input.
func (t toolResult) complete() bool {
	return (t.Content != nil || t.Structured != nil) && (t.Type == "" || t.Type == "complete")
}

// body is the structured content, or the one text, or else the list of content as it came.
func (t toolResult) body() []byte {
	if t.Structured != nil && t.Structured.Kind() != 'n' {
		return t.Structured
	}
	var blocks []struct {
		Type string `json:"type"`
		Text string `json:"text"`
	}
	switch err := json.Unmarshal(t.Content, &blocks, anyText); {
	case err == nil && len(blocks) == 0:
		return nil
	case err == nil && len(blocks) == 1 && blocks[0].Type == "text":
		return []byte(blocks[0].Text)
	}
	return t.Content
}
