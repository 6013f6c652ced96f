package providertest

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/countersign-engine/countersign/domain/model"
)

// DefaultUsage is what an answer reports unless it is given other counts.
var DefaultUsage = model.Usage{InputTokens: 12, OutputTokens: 7}

// dialect writes one answer in one wire format.
type dialect interface {
	text(piece string)
	think(piece string)
	call(name, arguments string)
	heartbeat()
	fail(status int)
	finish(reason string, usage model.Usage)
}

// Writer writes one answer, and flushes each piece. Only its handler may use it.
type Writer struct {
	ctx     context.Context
	server  *Server
	request *Request
	out     *output
	dialect dialect
	unwatch func() bool
	usage   model.Usage
	ended   bool
}

// Text writes each piece of the answer in a frame of its own.
func (w *Writer) Text(pieces ...string) {
	for _, piece := range pieces {
		w.dialect.text(piece)
	}
}

// Think writes thinking.
func (w *Writer) Think(piece string) { w.dialect.think(piece) }

// Call asks for a tool. FastGPT only reports that it is using one of its own; see CallBack.
func (w *Writer) Call(name, arguments string) { w.dialect.call(name, arguments) }

// Heartbeat writes what the server writes when it has nothing to say.
func (w *Writer) Heartbeat() { w.dialect.heartbeat() }

// Raw writes bytes as they are.
func (w *Writer) Raw(text string) { w.out.write(text) }

// Header can be changed until something is written.
func (w *Writer) Header() http.Header { return w.out.to.Header() }

// Usage sets the counts that Finish reports.
func (w *Writer) Usage(input, output int) {
	w.usage = model.Usage{InputTokens: input, OutputTokens: output}
}

// Wait pauses until the channel gives a value or is closed, and returns false if the request is cancelled first.
// With nil it waits for that.
func (w *Writer) Wait(gate <-chan struct{}) bool {
	select {
	case <-gate:
		return true
	case <-w.ctx.Done():
		return false
	}
}

// Context ends when the request is cancelled.
func (w *Writer) Context() context.Context { return w.ctx }

// Fail ends the answer as the server reports a failure with that HTTP status, which may be inside a 200.
func (w *Writer) Fail(status int) { w.end(func() { w.dialect.fail(status) }) }

// Finish ends the answer normally.
func (w *Writer) Finish() { w.FinishWith("") }

// FinishWith ends the answer with a finish reason, such as "length". FastGPT has none.
func (w *Writer) FinishWith(reason string) { w.end(func() { w.dialect.finish(reason, w.usage) }) }

// End ends the body with nothing more: after Raw, or to cut the answer short.
func (w *Writer) End() { w.end(func() { w.out.write("") }) }

// Drop breaks the connection. It does not return.
func (w *Writer) Drop() {
	w.end(func() {})
	panic(http.ErrAbortHandler)
}

func (w *Writer) end(last func()) {
	if !w.ended && w.ctx.Err() == nil && w.unwatch() {
		last()
	}
	w.ended, w.out.closed = true, true
}

// CallBack does what a FastGPT app's HTTP node would: it posts {"arguments": …} to a loopback URL, with the variable
// countersignToken as its bearer token. If there is no answer, the status is 0 and the body says why.
func (w *Writer) CallBack(url, arguments string) (status int, body string) {
	request, err := http.NewRequestWithContext(w.ctx, http.MethodPost, url, strings.NewReader(`{"arguments":`+arguments+`}`))
	if err != nil {
		return 0, err.Error()
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", "Bearer "+w.request.Variables["countersignToken"])
	response, err := w.server.transports.Under(Loopback).RoundTrip(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, maxBody))
	if err != nil {
		return 0, err.Error()
	}
	return response.StatusCode, string(answer)
}

// output ignores errors, which only mean that the client has left.
type output struct {
	to            http.ResponseWriter
	begun, closed bool
}

func (o *output) write(text string) {
	if o.closed {
		return
	}
	if !o.begun {
		o.to.Header().Set("Content-Type", "text/event-stream")
		o.begun = true
	}
	_, _ = io.WriteString(o.to, text)
	_ = http.NewResponseController(o.to).Flush()
}

func (o *output) writeJSON(status int, body string) {
	o.to.Header().Set("Content-Type", "application/json")
	o.to.WriteHeader(status)
	_, _ = fmt.Fprint(o.to, body)
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}
