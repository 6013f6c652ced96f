package mcptool

import (
	"bytes"
	"context"
	"io"
	"mime"
	"net/http"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tmaxmax/go-sse"

	"github.com/countersign-engine/countersign/adapters/httptool"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

const (
	// maxQuestions bounds the requests that a server can make during one of the engine's.
	maxQuestions = 32
	// streamEndsWithin is how long the end of an answered stream is awaited, so that its connection can serve again.
	streamEndsWithin = 20 * time.Millisecond
	methodNotFound   = -32601
)

// An exchange is one request, and what the server says to it. A stream that is cut is never resumed.
type exchange struct {
	toolcall.Reply
	session *session
	id      jsontext.Value
	// lost means that the server turned the request away because it does not know the session.
	lost      bool
	questions int
}

func (x *exchange) answered() bool { return x.Response.ID != nil }

// run calls conclude with the report of a 2xx that carried the response.
func (x *exchange) run(ctx context.Context, draft *toolcall.Draft, conclude func(toolcall.Report) toolcall.Report) toolcall.Report {
	return x.session.http.DeliverAndRead(ctx, draft, x.session.request, func(ctx context.Context, response *http.Response) toolcall.Report {
		// A read is sent again after a new login.
		x.Reply = toolcall.Reply{}
		if response.StatusCode/100 != 2 {
			report := httptool.ReadAll(ctx, response)
			x.lost = x.session.ID != "" && x.deniesSession(report)
			return report
		}
		carrier := x.read(ctx, response)
		if !x.answered() {
			return carrier.Unsettled()
		}
		return conclude(carrier)
	})
}

// deniesSession knows the protocol's 404, and the 400 that many servers give in its place. A body that responds to
// this very request shows that the request was taken in.
func (x *exchange) deniesSession(r toolcall.Report) bool {
	namesSession := r.Status == http.StatusBadRequest && bytes.Contains(bytes.ToLower(r.Body), []byte("session"))
	return (r.Status == http.StatusNotFound || namesSession) && r.Cause == "" && !toolcall.ParseRPC(r.Body).Answers(x.id)
}

func (x *exchange) read(ctx context.Context, response *http.Response) toolcall.Report {
	if mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type")); mediaType == "text/event-stream" {
		return x.readStream(ctx, response)
	}
	report := httptool.ReadAll(ctx, response)
	if message := toolcall.ParseRPC(report.Body); report.Cause == "" && message.Answers(x.id) {
		x.Response = message
	}
	return report
}

func (x *exchange) readStream(ctx context.Context, response *http.Response) toolcall.Report {
	report := toolcall.Report{Delivery: toolcall.Answered, Status: response.StatusCode, Header: response.Header}
	stream := &io.LimitedReader{R: response.Body, N: toolcall.MaxAnswer + 1}
	for event, err := range sse.Read(stream, &sse.ReadConfig{MaxEventSize: 2 * toolcall.MaxAnswer}) {
		if err != nil || x.questions > maxQuestions {
			break
		}
		if x.hear(ctx, toolcall.ParseRPC([]byte(event.Data))); x.answered() {
			report.Body = []byte(event.Data)
			finish(response.Body, stream)
			return report
		}
	}
	if report.Cause = httptool.Interruption(ctx); stream.N == 0 || x.questions > maxQuestions {
		report.Cause = toolcall.TooLarge
	}
	return report
}

func finish(body io.Closer, rest io.Reader) {
	defer time.AfterFunc(streamEndsWithin, func() { _ = body.Close() }).Stop()
	_, _ = io.Copy(io.Discard, rest) // It only costs the connection.
}

func (x *exchange) hear(ctx context.Context, message toolcall.RPC) {
	if message.Answers(x.id) {
		x.Response = message
		return
	}
	x.Running = x.Running || message.Method != ""
	if message.Method != "" && message.ID != nil {
		x.questions++
		x.session.tell(ctx, x.respond(message))
	}
}

// respond declines all but a ping. Nobody is there to ask, and what the user confirmed cannot be added to.
func (x *exchange) respond(question toolcall.RPC) *toolcall.RPC {
	response := &toolcall.RPC{ID: question.ID}
	switch question.Method {
	case "ping":
		response.Result = jsontext.Value(`{}`)
	case "elicitation/create":
		response.Result, x.Declined = jsontext.Value(`{"action":"decline"}`), true
	default:
		response.Error, x.Declined = &toolcall.RPCError{Code: methodNotFound, Message: "This client only calls tools."}, true
	}
	return response
}
