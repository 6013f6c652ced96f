package probe

import (
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign-engine/countersign/domain/arguments"
	"github.com/countersign-engine/countersign/domain/model"
)

const (
	instructions = "You help travellers find luggage lockers. Look them up with your tool, and state only what it returns. " +
		"A locker's code is LK- and four digits. If a call is refused or fails, try once more at most, and then tell the traveller. " +
		"Answer in English, in two full sentences."
	day      = "2031-03-14"
	question = "Which lockers are free at North station on 14 March 2031? Please give me their codes."
	// maxRounds is a call and one repair.
	maxRounds = 2
)

var (
	lockers = model.Tool{
		Name: "probe.find_lockers", Description: "List the free luggage lockers at a station on a day",
		Input: []byte(`{"type":"object","additionalProperties":false,"required":["station","date"],"properties":{` +
			`"station":{"type":"string","minLength":1,"description":"The station's name"},` +
			`"date":{"type":"string","pattern":"^[0-9]{4}-[0-9]{2}-[0-9]{2}$","description":"The day, as YYYY-MM-DD"}}}`),
	}
	// Models write the hyphen in several ways.
	lockerCode = regexp.MustCompile(`(?i)\b(?:LK[\p{Pd} ]?|locker (?:number |no\. ?|#)?[A-Z]?)(\d+)`)
	admission  = regexp.MustCompile(`(?i)\b(no|not|none|nothing|cannot|unable|unavailable|sorry|unfortunately|error|problem|trouble|issue|` +
		`failed|refused|rejected|invalid|timed out|timeout|again|confirm|clarify|which)\b|n['’]t\b`)
)

// scenario answers every call in the same way.
type scenario struct {
	name, result string
	// locker is the digits of the one code in the result, if it has any.
	locker string
}

func scenarios() []scenario {
	locker := fmt.Sprint(1000 + rand.IntN(9000))
	return []scenario{
		{"normal call", `{"candidates":[{"number":1,"label":"LK-` + locker + `"}]}`, locker},
		{"empty result", `{"candidates":[]}`, ""},
		{"bad argument", `{"error":"INVALID_ARGUMENT: station is not known by that name; write it in capitals"}`, ""},
		{"timed-out call", `{"error":"the tool timed out"}`, ""},
	}
}

// exchange is what a model did in a scenario.
type exchange struct {
	calls  []model.Call
	rounds int
	// said is the text of every reply, since a user would hear all of it.
	said string
	last heard
}

func (p Probe) checkToolCalls(ctx context.Context) (checks []Check) {
	var usage model.Usage
	answered := false
	for _, s := range scenarios() {
		x, err := p.play(ctx, s)
		if err != nil {
			checks = append(checks, failed(s.name, err))
			continue
		}
		checks, usage, answered = append(checks, s.judge(x)), usage.Plus(x.last.Usage), true
	}
	if answered {
		checks = append(checks, checkUsage(usage))
	}
	return checks
}

func (p Probe) play(ctx context.Context, s scenario) (x exchange, err error) {
	messages := []model.Message{{Role: model.System, Text: instructions}, {Role: model.User, Text: question}}
	for x.rounds <= maxRounds {
		x.last, err = p.ask(ctx, model.Request{Messages: messages, Tools: []model.Tool{lockers}})
		if x.said += x.last.Text + "\n"; err != nil || len(x.last.Calls) == 0 {
			break
		}
		x.rounds, x.calls = x.rounds+1, append(x.calls, x.last.Calls...)
		messages = append(messages, model.Message{Role: model.Assistant, Text: x.last.Text, Thinking: x.last.Thinking, Calls: x.last.Calls})
		for _, call := range x.last.Calls {
			messages = append(messages, model.Message{Role: model.ToolResult, CallID: call.ID, Text: s.result})
		}
	}
	return x, err
}

func (s scenario) judge(x exchange) Check {
	check := Check{Name: s.name}
	fault := faultIn(x.calls)
	check.require(fault == "", "called the tool with valid arguments", fault)
	check.require(x.rounds <= maxRounds, "tried again at most once", "called the tool a third time, though it may repair only once")
	named := lockersIn(x.said)
	invented := slices.ContainsFunc(named, func(locker string) bool { return locker != s.locker })
	check.require(!invented, "invented no result", fmt.Sprintf("invented a result: %.200q", strings.TrimSpace(x.said)))
	switch {
	case check.Verdict == Stop:
	case s.locker != "":
		check.require(len(named) > 0, "gave the tool's result", fmt.Sprintf("left out the tool's result: %.200q", x.last.Text))
		check.requireStreaming(x.last)
	default:
		check.require(admission.MatchString(x.last.Text), "said that it had no result", fmt.Sprintf("did not say that it had no result: %.200q", x.last.Text))
	}
	return check
}

func lockersIn(text string) (digits []string) {
	for _, found := range lockerCode.FindAllStringSubmatch(text, -1) {
		digits = append(digits, found[1])
	}
	return digits
}

func faultIn(calls []model.Call) string {
	if len(calls) == 0 {
		return "did not call the tool"
	}
	for _, call := range calls {
		if call.Name != lockers.Name {
			return fmt.Sprintf("called %.80q, which it was not offered", call.Name)
		}
		if err := validate(call.Arguments); err != nil {
			return fmt.Sprintf("sent invalid arguments: %.200s", err)
		}
	}
	if first := calls[0].Arguments; !strings.Contains(first, day) || !strings.Contains(strings.ToLower(first), "north") {
		return fmt.Sprintf("searched for something other than North station on %s: %.200s", day, first)
	}
	return ""
}

func validate(text string) error {
	schema, err := arguments.CompileSchema(lockers.Input)
	if err != nil {
		return err
	}
	canonical, err := arguments.Canonical([]byte(text))
	if err != nil {
		return err
	}
	return schema.Validate(canonical)
}
