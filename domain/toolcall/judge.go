package toolcall

import (
	"bytes"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign-engine/countersign/domain/arguments"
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
}

const statusRequestTimeout = 408

// Judge decides what the report of a tool's call means. Whatever is not plainly one thing or the other is Unclear.
func Judge(r Report) Outcome {
	switch {
	case r.Delivery == NotSent:
		return Outcome{Verdict: Failed}
	case r.Delivery != Answered:
		return Outcome{Verdict: Unclear}
	case r.Status/100 == 2:
		return Outcome{Verdict: Succeeded, Result: r.result()}
	case r.Status/100 == 4 && r.Status != statusRequestTimeout:
		return Outcome{Verdict: Failed}
	}
	return Outcome{Verdict: Unclear}
}

// JudgeRead is Judge for a read, which is worth nothing without its whole answer.
func JudgeRead(r Report) Outcome {
	if r.Delivery == Answered && r.Cause != "" {
		return Outcome{Verdict: Unclear}
	}
	return Judge(r)
}

// JudgeCheck decides whether a check lets a write go ahead.
func JudgeCheck(_ Request, r Report) Outcome { return JudgeRead(r) }

// JudgeStatus decides what the report of a status call says about the write that it asked after.
func JudgeStatus(r Report) Outcome {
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

// result is the body as JSON, or as a JSON string if it is anything else. An incomplete body gives none.
func (r Report) result() jsontext.Value {
	if r.Cause != "" || len(bytes.TrimSpace(r.Body)) == 0 {
		return nil
	}
	value, ok := arguments.Lenient(r.Body)
	if !ok {
		// The only error is invalid UTF-8, which has been replaced.
		value, _ = jsontext.AppendQuote(nil, r.Body)
	}
	if len(value) > MaxAnswer {
		// Escapes and replacements can make a body six times as long, and the outcome must still fit in the log.
		value, _ = jsontext.AppendQuote(nil, excerpt(r.Body))
	}
	return value
}
