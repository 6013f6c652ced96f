// Package binding hands each call of a tool to the binding that the catalog names for it.
package binding

import (
	"context"
	"time"

	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

// Caller is one binding. It reports what happened to request.Call(kind), and judges nothing. It keeps to that call's
// timeout, never lets a write leave after request.SendBy or twice, and reports NotSent only when that is certain.
type Caller interface {
	Call(ctx context.Context, kind toolcall.Kind, request toolcall.Request) toolcall.Report
}

// Dispatcher implements the ports for reads, writes, checks and status calls.
type Dispatcher struct {
	// Callers has an entry for every binding that a catalog can name.
	Callers map[catalog.Binding]Caller
	// Observe is told of each call, with its toolcall.Kind.
	Observe func(kind string, report toolcall.Report)
}

// Read calls an L0 tool, and nothing else.
func (d *Dispatcher) Read(ctx context.Context, request toolcall.Request) toolcall.Report {
	if request.Tool.Risk != catalog.L0 {
		panic("a tool that writes reached the read port")
	}
	return d.dispatch(ctx, toolcall.Read, request)
}

// Send sends a write.
func (d *Dispatcher) Send(ctx context.Context, request toolcall.Request) toolcall.Report {
	return d.dispatch(ctx, toolcall.Write, request)
}

// Check calls a tool's check.
func (d *Dispatcher) Check(ctx context.Context, request toolcall.Request) toolcall.Report {
	return d.dispatch(ctx, toolcall.Check, request)
}

// Ask makes a tool's status call.
func (d *Dispatcher) Ask(ctx context.Context, request toolcall.Request) toolcall.Report {
	return d.dispatch(ctx, toolcall.Status, request)
}

func (d *Dispatcher) dispatch(ctx context.Context, kind toolcall.Kind, request toolcall.Request) toolcall.Report {
	began := time.Now()
	report := d.Callers[request.Call(kind).Binding].Call(ctx, kind, request)
	report.Took = time.Since(began)
	d.Observe(string(kind), report)
	return report
}
