package toolcall

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Verdict is what a report shows about a call's effect.
type Verdict string

// The verdicts.
const (
	Succeeded Verdict = "succeeded"
	Failed    Verdict = "failed"
	// Absent means that the system has no record of the write, so far.
	Absent  Verdict = "absent"
	Unclear Verdict = "unclear"
)

// Outcome is a verdict with what came with it.
type Outcome struct {
	Verdict Verdict
	Result  jsontext.Value
	// Reason is why the system refused, in words that the catalog marks as fit for the user.
	Reason string
	// Fault says why the catalog's rules could not decide. It can quote the answer, so it is content.
	Fault string
}

const (
	statusRequestTimeout = 408
	statusServerError    = 500
)

// JudgeWrite decides what the report of a write means. Whatever is not plainly one thing or the other is Unclear.
func JudgeWrite(request Request, r Report) Outcome { return (&trial{kind: Write}).judge(request, r) }

// JudgeRead is JudgeWrite for a read, which is worth nothing without its whole answer.
func JudgeRead(request Request, r Report) Outcome { return (&trial{kind: Read}).judge(request, r) }

// JudgeCheck decides whether a check lets a write go ahead. Only Succeeded does.
func JudgeCheck(request Request, r Report) Outcome { return (&trial{kind: Check}).judge(request, r) }

// JudgeStatus decides what the report of a status call says about the write that it asked after.
func JudgeStatus(request Request, r Report) Outcome { return (&trial{kind: Status}).judge(request, r) }

// Explain judges a report of any kind, and also says what each rule gave.
func Explain(kind Kind, request Request, r Report) (Outcome, []Ruling) {
	t := trial{kind: kind, explaining: true}
	outcome := t.judge(request, r)
	return outcome, t.rulings
}

// Judge applies the default rules to the report of a write.
func Judge(r Report) Outcome {
	switch {
	case r.Delivery == NotSent:
		return Outcome{Verdict: Failed, Reason: r.Reason}
	case r.Delivery != Answered:
		return Outcome{Verdict: Unclear}
	case r.Status/100 == 2:
		return Outcome{Verdict: Succeeded, Result: r.result()}
	case r.Status/100 == 4 && r.Status != statusRequestTimeout:
		return Outcome{Verdict: Failed, Reason: r.Reason}
	}
	return Outcome{Verdict: Unclear}
}

func byDefault(kind Kind, r Report) Outcome {
	switch {
	case kind == Status:
		return statusByDefault(r)
	case kind != Write && r.Delivery == Answered && r.Cause != "":
		return Outcome{Verdict: Unclear}
	}
	return Judge(r)
}

func statusByDefault(r Report) Outcome {
	var answer struct {
		State  Verdict        `json:"state"`
		Result jsontext.Value `json:"result"`
	}
	if r.Delivery != Answered || r.Status != 200 || json.Unmarshal(r.result(), &answer) != nil {
		return Outcome{Verdict: Unclear}
	}
	switch answer.State {
	case Succeeded:
		return Outcome{Verdict: Succeeded, Result: answer.Result}
	case Failed, Absent:
		return Outcome{Verdict: answer.State}
	default:
		return Outcome{Verdict: Unclear}
	}
}

// result is the body as JSON, or as a JSON string if it cannot be parsed. An incomplete body gives none.
func (r Report) result() jsontext.Value {
	if r.Cause != "" {
		return nil
	}
	return r.bounded(r.answer().Value())
}

// bounded keeps an outcome within what the log holds. Escapes and replacements can make a body six times as long.
func (r Report) bounded(value jsontext.Value) jsontext.Value {
	if len(value) > MaxAnswer {
		value, _ = jsontext.AppendQuote(nil, r.excerpt(r.answer().Text))
	}
	return value
}
