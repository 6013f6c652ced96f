package toolcall

import (
	"errors"
	"maps"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/expression"
)

// MaxReason bounds a reason, in characters.
const MaxReason = 300

// Ruling is what one of the catalog's rules gave, or why it broke.
type Ruling struct {
	Rule, Gave string
	Broke      bool
}

// A trial holds one answer against the catalog's rules.
type trial struct {
	catalog.Rules
	kind   Kind
	report Report
	values expression.Values
	// fault is the first thing that kept the rules from deciding.
	fault string

	explaining bool
	rulings    []Ruling
}

func (t *trial) judge(request Request, r Report) (outcome Outcome) {
	t.Rules, t.report = request.Call(t.kind).Rules, r
	switch {
	case t.Rules == catalog.Rules{} || r.Delivery != Answered:
		outcome = byDefault(t.kind, r)
	case r.Cause != "":
		outcome, t.fault = Outcome{Verdict: Unclear}, "the answer is incomplete"
	default:
		outcome = t.apply(request)
	}
	outcome.Result, outcome.Fault = r.bounded(r.hidden.JSON(outcome.Result)), r.hidden.Text(t.fault)
	return outcome
}

func (t *trial) apply(request Request) Outcome {
	body := t.report.answer().Value()
	if err := t.bind(request, body); err != nil {
		return Outcome{Verdict: Unclear}
	}
	outcome := Outcome{Result: body}
	if t.Decide() {
		outcome.Verdict = t.verdict()
	} else {
		outcome = byDefault(t.kind, t.report)
	}
	switch outcome.Verdict {
	case Succeeded:
		return t.success(outcome.Result)
	case Failed:
		return t.refusal()
	default:
		return Outcome{Verdict: outcome.Verdict}
	}
}

// bind uses again the values from which the request was made.
func (t *trial) bind(request Request, body jsontext.Value) (err error) {
	if d := t.report.draft; d != nil && d.values != nil {
		t.values = maps.Clone(d.values)
	} else if t.values, err = request.values(); err != nil {
		t.fault = err.Error()
		return err
	}
	t.values["response"] = t.report.response(body)
	return nil
}

// verdict runs every rule, since an answer that fits two, or breaks one, is not understood.
func (t *trial) verdict() Verdict {
	var matched []string
	for _, rule := range [...]struct {
		verdict Verdict
		program *expression.Program
	}{{Succeeded, t.Succeeded}, {Failed, t.Failed}, {Absent, t.Absent}} {
		if rule.program == nil {
			continue
		}
		holds, err := rule.program.Bool(t.values)
		if t.note(string(rule.verdict), strconv.FormatBool(holds), err); holds {
			matched = append(matched, string(rule.verdict))
		}
	}
	switch {
	case t.fault != "":
	case len(matched) == 1:
		return Verdict(matched[0])
	case len(matched) > 1:
		t.fault = "the answer matches " + strings.Join(matched, " and ")
	case t.Failed == nil && !t.concernsWrite() && t.report.Status < statusServerError:
		// Nothing is at stake in a read, so one rule is enough: what is not a success is a refusal.
		return Failed
	default:
		t.fault = "the answer matches no rule"
	}
	return Unclear
}

func (t *trial) concernsWrite() bool { return t.kind == Write || t.kind == Status }

func (t *trial) success(result jsontext.Value) Outcome {
	if t.Result == nil {
		return Outcome{Verdict: Succeeded, Result: result}
	}
	result, err := t.Result.JSON(t.values)
	if t.note("result", string(result), err); err != nil {
		return Outcome{Verdict: Unclear}
	}
	return Outcome{Verdict: Succeeded, Result: result}
}

func (t *trial) refusal() Outcome {
	if t.Reason == nil {
		return Outcome{Verdict: Failed}
	}
	given, err := t.Reason.Tree(t.values)
	if err == nil && given.Shape != expression.Leaf && given.Shape != expression.Nothing {
		err = errors.New("must give a string")
	}
	reason := speakable(t.report.hidden.Text(given.Text))
	if t.note("reason", reason, err); err != nil && t.concernsWrite() {
		return Outcome{Verdict: Unclear}
	}
	return Outcome{Verdict: Failed, Reason: reason}
}

func (t *trial) note(rule, gave string, err error) {
	if err != nil {
		if gave = err.Error(); t.fault == "" {
			t.fault = rule + ": " + gave
		}
	}
	if t.explaining {
		t.rulings = append(t.rulings, Ruling{rule, t.report.hidden.Text(gave), err != nil})
	}
}

// speakable makes one short line with no hidden characters.
func speakable(text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, text)
	line := []rune(strings.Join(strings.Fields(text), " "))
	if len(line) > MaxReason {
		return string(line[:MaxReason-1]) + "…"
	}
	return string(line)
}

// response is the variable of that name. The body is the answer's Value.
func (r Report) response(body jsontext.Value) expression.Value {
	if body == nil {
		body = jsontext.Value("null")
	}
	decoded, err := expression.JSON(body)
	if err != nil {
		decoded = expression.Text(string(body))
	}
	return expression.Record(expression.Values{
		"status": expression.Number(r.Status), "headers": joined(r.Header, ", ", strings.ToLower), "body": decoded,
		"isError": expression.Flag(r.IsError),
	})
}
