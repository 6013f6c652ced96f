// Package probe finds out whether a provider is fit for an agent, by putting it through a few made-up exchanges.
// It touches no tool of the catalog and records nothing.
package probe

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/model"
)

// Completer is the port to providers.
type Completer interface {
	Complete(ctx context.Context, request model.Request, onText func(string)) (model.Reply, error)
}

// Verdict is how a check, or the whole probe, came out.
type Verdict string

// The verdicts.
const (
	Pass Verdict = "pass"
	Stop Verdict = "stop"
	// Unchecked is for what the probe could not find out. It stops nothing.
	Unchecked Verdict = "unchecked"
)

// Check is one thing that was tried.
type Check struct {
	Name    string   `json:"name"`
	Verdict Verdict  `json:"verdict"`
	Reasons []string `json:"reasons"`
}

// Report is what a probe found. Its verdict is Stop if any check's is.
type Report struct {
	Provider string  `json:"provider"`
	Tenant   string  `json:"tenant"`
	Model    string  `json:"model,omitempty"`
	Verdict  Verdict `json:"verdict"`
	Checks   []Check `json:"checks"`
}

// Probe tries one model of one provider.
type Probe struct {
	Completer Completer
	Provider  *catalog.Provider
	Model     string
}

// Run fails only if the context ends. A provider's failure is a reason to stop.
func (p Probe) Run(ctx context.Context) (Report, error) {
	report := Report{Provider: p.Provider.Name, Tenant: p.Provider.Tenant, Model: p.Model, Verdict: Pass}
	if p.Provider.Kind == catalog.FastGPT {
		report.Checks = p.checkApp(ctx)
	} else {
		report.Checks = p.checkToolCalls(ctx)
	}
	for _, check := range report.Checks {
		if check.Verdict == Stop {
			report.Verdict = Stop
		}
	}
	return report, ctx.Err()
}

// heard is a reply, and the number of pieces in which its text came.
type heard struct {
	model.Reply
	pieces int
}

func (p Probe) ask(ctx context.Context, request model.Request) (h heard, err error) {
	request.Model, request.Parameters.MaxOutputTokens = p.Model, catalog.DefaultOutputTokens
	request.Trace, request.Turn = uuid.New(), uuid.New()
	h.Reply, err = p.Completer.Complete(ctx, request, func(string) { h.pieces++ })
	return h, err
}

// require keeps the reasons for passing only until there is one for stopping.
func (c *Check) require(holds bool, passed, stopped string) {
	switch {
	case holds && c.Verdict != Stop:
		c.Verdict, c.Reasons = Pass, append(c.Reasons, passed)
	case !holds && c.Verdict != Stop:
		c.Verdict, c.Reasons = Stop, []string{stopped}
	case !holds:
		c.Reasons = append(c.Reasons, stopped)
	}
}

func (c *Check) requireStreaming(h heard) {
	c.require(h.pieces > 1, "streamed its answer", "did not stream its answer in pieces")
}

func checkUsage(usage model.Usage) Check {
	check := Check{Name: "usage"}
	check.require(usage.InputTokens > 0 && usage.OutputTokens > 0, "reported its tokens", "reported no tokens, so its use cannot be counted")
	return check
}

var advice = map[model.Code]string{
	model.Unreachable:  "; check its url and egress.allow",
	model.Unauthorized: "; check its apiKey and the account's credit",
	model.TimedOut:     "; it took longer than its timeouts allow",
}

func failed(name string, err error) Check {
	reason := "did not finish its answer in time"
	if failure, ok := errors.AsType[*model.Error](err); ok {
		if reason = "failed with " + string(failure.Code); failure.Status != 0 {
			reason += fmt.Sprintf(" (HTTP %d)", failure.Status)
		}
		reason += advice[failure.Code]
	}
	return Check{name, Stop, []string{reason}}
}
