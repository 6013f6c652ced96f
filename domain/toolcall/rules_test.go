package toolcall_test

import (
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/domain/toolcall"
)

const codeRules = `
      succeeded: response.body.code == 0
      failed: response.body.code in [1001, 1002]
      result: response.body.data
      reason: response.body.msg`

const somewhere = "\n      http: {url: '${HIS}/{commandId}'}"

func TestRulesDecide(t *testing.T) {
	const (
		overlapping = "\n      succeeded: response.status == 200\n      failed: response.body.code != 0"
		oneRule     = "\n      succeeded: response.body.free\n      reason: response.body.msg"
		wording     = "\n      result: response.headers.location\n      reason: response.body.msg"
		lookUp      = "\n      succeeded: args.slotId in response.body\n      absent: response.body == []"
	)
	created := answer(201, "")
	created.Header = map[string][]string{"Location": {"/b/1"}}
	write, check, status := toolcall.Write, toolcall.Check, toolcall.Status
	for name, c := range map[string]struct {
		kind   toolcall.Kind
		rules  string
		report toolcall.Report
		// want is the verdict, and the start of its result, reason or fault.
		want string
	}{
		"a success":               {write, codeRules, answer(200, `{"code":0,"data":{"id":9007199254740993}}`), `succeeded {"id":9007199254740993}`},
		"a refusal":               {write, codeRules, answer(200, `{"code":1001,"msg":" Full.\n\u202e\u001b Sorry"}`), "failed Full. Sorry"},
		"a refusal with no words": {write, codeRules, answer(200, `{"code":1001,"msg":null}`), "failed "},
		"an unlisted code":        {write, codeRules, answer(200, `{"code":7,"msg":"x"}`), "unclear the answer matches no rule"},
		"a 4xx, with no defaults": {write, codeRules, answer(400, `{"code":7}`), "unclear the answer matches no rule"},
		"an error page":           {write, codeRules, answer(200, `<html>`), "unclear succeeded: no such key"},
		"no body":                 {write, codeRules, answer(200, ``), "unclear succeeded: "},
		"a repeated key":          {write, codeRules, answer(200, `{"code":0,"code":1001}`), "unclear succeeded: "},
		"a broken result":         {write, codeRules, answer(200, `{"code":0}`), "unclear result: no such key: data"},
		"a broken reason":         {write, codeRules, answer(200, `{"code":1001}`), "unclear reason: no such key: msg"},
		"a map as the reason":     {write, codeRules, answer(200, `{"code":1001,"msg":{}}`), "unclear reason: must give a string"},
		"cut short":               {write, codeRules, cutShort(answer(200, `{"code":0,"data":1}`)), "unclear the answer is incomplete"},
		"not sent":                {write, codeRules, toolcall.Report{Delivery: toolcall.NotSent}, "failed "},
		"in doubt":                {write, codeRules, toolcall.Report{Delivery: toolcall.InDoubt}, "unclear "},
		"two rules":               {write, overlapping, answer(200, `{"code":1}`), "unclear the answer matches succeeded and failed"},
		"one holds, one breaks":   {write, overlapping, answer(200, `{}`), "unclear failed: no such key: code"},
		"the whole body":          {write, overlapping, answer(200, `{"code":0}`), `succeeded {"code":0}`},
		"only a result":           {write, wording, created, `succeeded "/b/1"`},
		"only a reason":           {write, wording, answer(409, `{"msg":"Taken"}`), "failed Taken"},
		"a write with one rule":   {write, oneRule, answer(200, `{"free":false}`), "unclear the answer matches no rule"},
		"a check with one rule":   {check, oneRule, answer(200, `{"free":false,"msg":"Taken"}`), "failed Taken"},
		"a check's broken reason": {check, oneRule, answer(200, `{"free":false}`), "failed reason: no such key"},
		"a check that is down":    {check, oneRule, answer(503, `{"free":false}`), "unclear "},
		"a check cut short":       {check, "", cutShort(answer(200, `{}`)), "unclear "},
		"found":                   {status, lookUp, answer(200, `["s-1"]`), `succeeded ["s-1"]`},
		"absent":                  {status, lookUp, answer(200, `[]`), "absent "},
		"neither":                 {status, lookUp, answer(200, `["s-2"]`), "unclear "},
	} {
		entry := "call:" + somewhere
		if c.kind != write {
			entry += "\n    " + string(c.kind) + ":" + somewhere
		}
		got, _ := toolcall.Explain(c.kind, mapped(t, entry+c.rules, `{"slotId":"s-1"}`), c.report)
		if text := string(got.Verdict) + " " + string(got.Result) + got.Reason + got.Fault; !strings.HasPrefix(text, c.want) {
			t.Errorf("%s: got %s, want %s", name, text, c.want)
		}
	}
}

func TestAReasonIsBounded(t *testing.T) {
	report := answer(200, `{"code":1001,"msg":"`+strings.Repeat("满", 10_000)+`"}`)
	if got := toolcall.JudgeWrite(mapped(t, "call:"+somewhere+codeRules, `{}`), report); len([]rune(got.Reason)) != toolcall.MaxReason {
		t.Errorf("got %+v", got)
	}
}
