package httptool

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"time"

	"github.com/countersign-engine/countersign/adapters/egress"
	"github.com/countersign-engine/countersign/commands/sabotage"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

// call is one request to one endpoint.
type call struct {
	*toolcall.Draft
	policy *catalog.Egress
	sendBy time.Time
	token  string
	read   Reader
}

// A Reader reports a response. It reads no more than toolcall.MaxAnswer, and ctx ends at the call's deadline.
type Reader func(ctx context.Context, response *http.Response) toolcall.Report

func (c call) late(now time.Time) bool { return c.Kind == toolcall.Write && now.After(c.sendBy) }

// attempt stamps and signs the request anew, so that its time is that of sending.
func (c call) attempt(ctx context.Context, transport http.RoundTripper) toolcall.Report {
	now := time.Now()
	message, err := c.Message(c.stamp(now))
	switch {
	case err != nil:
		return c.Unbuilt(err, message)
	case c.late(now):
		return c.Describe(notSent(toolcall.TooLate), message)
	}
	return c.Describe(c.exchange(ctx, transport, message, now.Add(c.Timeout)), message)
}

// exchange reports NotSent only if it never had a connection to write to.
func (c call) exchange(ctx context.Context, transport http.RoundTripper, message toolcall.Message, deadline time.Time) toolcall.Report {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	var connected, late bool
	// The transport calls this from RoundTrip's own goroutine, before it writes anything.
	traced := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) {
		if late = c.late(time.Now()); late {
			_ = got.Conn.Close()
		}
		connected = connected || !late
	}})
	request, err := c.request(traced, message)
	if err != nil {
		return notSent(toolcall.Unreachable)
	}
	response, err := transport.RoundTrip(request)
	switch {
	case err == nil:
		defer response.Body.Close()
		return c.read(ctx, response)
	case connected && !sabotage.Off(sabotage.Doubt):
		return toolcall.Report{Delivery: toolcall.InDoubt, Cause: Interruption(ctx)}
	case late:
		return notSent(toolcall.TooLate)
	case errors.Is(err, egress.ErrRefused):
		return notSent(toolcall.EgressRefused)
	}
	return notSent(toolcall.Unreachable)
}

func notSent(cause toolcall.Cause) toolcall.Report {
	return toolcall.Report{Delivery: toolcall.NotSent, Cause: cause}
}

// ReadAll is the Reader that takes the body as it comes.
func ReadAll(ctx context.Context, response *http.Response) toolcall.Report {
	if response.StatusCode == http.StatusSwitchingProtocols {
		// Its body is the bare connection, which no deadline ends.
		response.Body = http.NoBody
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, toolcall.MaxAnswer+1))
	report := toolcall.Report{Delivery: toolcall.Answered, Status: response.StatusCode, Header: response.Header, Body: body}
	if len(body) > toolcall.MaxAnswer {
		report.Cause = toolcall.TooLarge
	} else if err != nil {
		report.Cause = Interruption(ctx)
	}
	return report
}

// Interruption is the cause of a call that broke off.
func Interruption(ctx context.Context) toolcall.Cause {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return toolcall.TimedOut
	}
	return toolcall.Disconnected
}
