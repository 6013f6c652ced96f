package providertest

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign-engine/countersign/domain/model"
)

const maxBody = 16 << 20

// Request is what a fake was asked. Tools have the names that were on the wire.
type Request struct {
	Header   http.Header
	Body     []byte
	Model    string
	Messages []model.Message
	Tools    []model.Tool
	// AppID, ChatID and Variables are FastGPT's.
	AppID, ChatID string
	Variables     map[string]string

	stream, detail, wantsUsage bool
	cancelled                  atomic.Bool
}

// Last is the latest message: the user's, or a tool's result.
func (r *Request) Last() model.Message { return r.Messages[len(r.Messages)-1] }

// Offers reports whether the request offers a tool.
func (r *Request) Offers(tool string) bool {
	return slices.ContainsFunc(r.Tools, func(t model.Tool) bool { return t.Name == tool })
}

// Cancelled reports whether the client gave up before the answer ended: by leaving, or for FastGPT v2 by its stop call.
func (r *Request) Cancelled() bool { return r.cancelled.Load() }

type wireRequest struct {
	Model         string
	Messages      []wireMessage
	Tools         []wireTool
	Stream        bool
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`
	AppID, ChatID string
	Detail        bool
	Variables     map[string]string
}

type wireMessage struct {
	Role     model.Role
	Content  string
	Thinking string     `json:"reasoning_content"`
	Calls    []wireTool `json:"tool_calls"`
	CallID   string     `json:"tool_call_id"`
}

type wireTool struct {
	ID       string
	Function struct {
		Name, Description, Arguments string
		Parameters                   jsontext.Value
	}
}

// decode reads the body to its end, because only then does net/http watch for the client leaving.
func decode(r *http.Request) (request *Request, ok bool) {
	var wire wireRequest
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBody))
	ok = err == nil && json.Unmarshal(body, &wire) == nil
	request = &Request{
		Header: r.Header, Body: body, Model: wire.Model, AppID: wire.AppID, ChatID: wire.ChatID, Variables: wire.Variables,
		stream: wire.Stream, detail: wire.Detail, wantsUsage: wire.StreamOptions.IncludeUsage,
	}
	for _, m := range wire.Messages {
		message := model.Message{Role: m.Role, Text: m.Content, Thinking: m.Thinking, CallID: m.CallID}
		for _, call := range m.Calls {
			message.Calls = append(message.Calls, model.Call{ID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments})
		}
		request.Messages = append(request.Messages, message)
	}
	for _, tool := range wire.Tools {
		request.Tools = append(request.Tools, model.Tool{Name: tool.Function.Name, Description: tool.Function.Description, Input: tool.Function.Parameters})
	}
	return request, ok
}

func (r *Request) hasWrongKey() bool { return r.Header.Get("Authorization") == "Bearer "+WrongKey }
