package toolcall_test

import (
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/domain/toolcall"
)

func answer(status int, body string) toolcall.Report {
	return toolcall.Report{Delivery: toolcall.Answered, Status: status, Body: []byte(body)}
}

func cutShort(r toolcall.Report) toolcall.Report {
	r.Cause = toolcall.Disconnected
	return r
}

type judgement struct {
	report  toolcall.Report
	verdict toolcall.Verdict
	result  string
}

func checkJudgements(t *testing.T, judge func(toolcall.Report) toolcall.Outcome, cases map[string]judgement) {
	t.Helper()
	for name, c := range cases {
		if got := judge(c.report); got.Verdict != c.verdict || string(got.Result) != c.result {
			t.Errorf("%s: got %s %.80s, want %s %.80s", name, got.Verdict, got.Result, c.verdict, c.result)
		}
	}
}

func TestJudge(t *testing.T) {
	deep := strings.Repeat("[", 65) + strings.Repeat("]", 65)
	checkJudgements(t, toolcall.Judge, map[string]judgement{
		"not sent":        {toolcall.Report{Delivery: toolcall.NotSent}, toolcall.Failed, ""},
		"in doubt":        {toolcall.Report{Delivery: toolcall.InDoubt, Status: 200}, toolcall.Unclear, ""},
		"blank report":    {toolcall.Report{}, toolcall.Unclear, ""},
		"JSON":            {answer(201, `{ "id": 9007199254740993 }`), toolcall.Succeeded, `{"id":9007199254740993}`},
		"JSON with a BOM": {answer(200, "\uFEFF{}"), toolcall.Succeeded, `{}`},
		"no body":         {answer(204, " \n"), toolcall.Succeeded, ""},
		"text":            {answer(200, "ok\x00\xff"), toolcall.Succeeded, "\"ok\\u0000\uFFFD\""},
		"half surrogate":  {answer(200, `["\ud800"]`), toolcall.Succeeded, "[\"\uFFFD\"]"},
		"repeated key":    {answer(200, `{"a":1,"a":2}`), toolcall.Succeeded, `"{\"a\":1,\"a\":2}"`},
		"too deep":        {answer(200, deep), toolcall.Succeeded, `"` + deep + `"`},
		"cut short":       {cutShort(answer(200, `12`)), toolcall.Succeeded, ""},
		"informational":   {answer(101, ""), toolcall.Unclear, ""},
		"redirect":        {answer(303, ""), toolcall.Unclear, ""},
		"bad request":     {answer(400, `{}`), toolcall.Failed, ""},
		"request timeout": {answer(408, ""), toolcall.Unclear, ""},
		"rate limited":    {answer(429, ""), toolcall.Failed, ""},
		"server error":    {answer(500, `{}`), toolcall.Unclear, ""},
	})
}

func TestJudgeStatus(t *testing.T) {
	const absent = `{"state":"absent"}`
	request := mapped(t, "call: {http: {url: 'https://his.example'}}\n    status: {http: {url: 'https://his.example/{commandId}'}}", `{}`)
	judge := func(r toolcall.Report) toolcall.Outcome { return toolcall.JudgeStatus(request, r) }
	checkJudgements(t, judge, map[string]judgement{
		"succeeded":      {answer(200, `{"state":"succeeded","result":{"id":9007199254740993},"more":1}`), toolcall.Succeeded, `{"id":9007199254740993}`},
		"broken text":    {answer(200, `{"state":"succeeded","result":"\udc00"}`), toolcall.Succeeded, "\"\uFFFD\""},
		"failed":         {answer(200, `{"state":"failed","result":1}`), toolcall.Failed, ""},
		"absent":         {answer(200, absent), toolcall.Absent, ""},
		"with a BOM":     {answer(200, "\uFEFF"+absent), toolcall.Absent, ""},
		"not sent":       {toolcall.Report{Delivery: toolcall.NotSent}, toolcall.Unclear, ""},
		"not found":      {answer(404, absent), toolcall.Unclear, ""},
		"another 2xx":    {answer(202, absent), toolcall.Unclear, ""},
		"cut short":      {cutShort(answer(200, absent)), toolcall.Unclear, ""},
		"another state":  {answer(200, `{"state":"pending"}`), toolcall.Unclear, ""},
		"two states":     {answer(200, `{"state":"succeeded","state":"failed"}`), toolcall.Unclear, ""},
		"another case":   {answer(200, `{"State":"failed"}`), toolcall.Unclear, ""},
		"not an object":  {answer(200, `absent`), toolcall.Unclear, ""},
		"no body at all": {answer(200, ""), toolcall.Unclear, ""},
	})
}
