package display

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/countersign-engine/countersign/domain/toolcall"
)

// longestValue bounds an answer or a result, in characters.
const longestValue = 2000

// Request writes a request as it would be sent, but in UTF-8 and with its secrets hidden.
func Request(w io.Writer, draft *toolcall.Draft, m toolcall.Message) {
	if credential := draft.Endpoint.Credential; credential != nil && credential.Login != nil {
		Printf(w, "(after a login: %s %s)", credential.Login.HTTP.Method, credential.Login.HTTP.Target)
	}
	Printf(w, "%s %s", m.Method, m.Hidden.Text(m.Shown))
	for _, name := range slices.Sorted(maps.Keys(m.Header)) {
		Printf(w, "%s: %s", name, m.Hidden.Text(draft.Endpoint.Charset.Decode(m.Header[name][0])))
	}
	if len(draft.Text) > 0 {
		Printf(w, "")
		Printf(w, "%s", m.Hidden.Text(string(draft.Text)))
	}
}

// effects say what each verdict leads to.
var effects = map[toolcall.Kind]map[toolcall.Verdict]string{
	toolcall.Read: {
		toolcall.Succeeded: "The read gives its result.",
		toolcall.Failed:    "The read fails with TOOL_FAILED.",
		toolcall.Unclear:   "The read fails with TOOL_FAILED.",
	},
	toolcall.Write: {
		toolcall.Succeeded: "The command is SUCCEEDED.",
		toolcall.Failed:    "The command is FAILED.",
		toolcall.Unclear:   "The command is UNKNOWN.",
	},
	toolcall.Check: {
		toolcall.Succeeded: "The check passes, and the write is sent.",
		toolcall.Failed:    "The check says no. The command is FAILED, and no write is sent.",
		toolcall.Unclear:   "The check has no clear answer. The command is FAILED, and no write is sent.",
	},
	toolcall.Status: {
		toolcall.Succeeded: "The command is settled as SUCCEEDED.",
		toolcall.Failed:    "The command is settled as FAILED.",
		toolcall.Absent:    "The command is settled as FAILED if absentAfter has passed, and otherwise stays UNKNOWN.",
		toolcall.Unclear:   "The command stays UNKNOWN.",
	},
}

// Judgement writes how an answer is judged, rule by rule.
func Judgement(w io.Writer, kind toolcall.Kind, request toolcall.Request, report toolcall.Report) {
	outcome, rulings := toolcall.Explain(kind, request, report)
	Printf(w, "")
	Printf(w, "%-17s%d", "response.status", report.Status)
	if report.Delivery == toolcall.InDoubt {
		row(w, "in doubt", string(report.Cause))
	} else if request.Call(kind).MCP != nil {
		row(w, "response.isError", strconv.FormatBool(report.IsError))
	}
	row(w, "response.body", cmp.Or(string(report.Understood()), "null"))
	if !request.Call(kind).Decide() {
		row(w, "default rules", "apply")
	}
	for _, ruling := range rulings {
		if ruling.Broke {
			row(w, ruling.Rule, "breaks: "+ruling.Gave)
		} else {
			row(w, ruling.Rule, ruling.Gave)
		}
	}
	if outcome.Result != nil && request.Call(kind).Result == nil {
		row(w, "result", string(outcome.Result))
	}
	if outcome.Fault != "" && !slices.ContainsFunc(rulings, func(r toolcall.Ruling) bool { return r.Broke }) {
		row(w, "fault", outcome.Fault)
	}
	Printf(w, "%s", effects[kind][outcome.Verdict])
}

func row(w io.Writer, label, value string) {
	if characters := []rune(value); len(characters) > longestValue {
		value = string(characters[:longestValue]) + "…"
	}
	Printf(w, "%-17s%s", label, value)
}
