package provider_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/adapters/provider/providertest"
	"github.com/countersign-engine/countersign/domain/model"
	"github.com/countersign-engine/countersign/domain/money"
)

func named(event, data string) string { return "event: " + event + "\ndata: " + data + "\n\n" }

var done = named("answer", "[DONE]")

func TestEveryRunHasBothVariablesAndAChatOfItsOwn(t *testing.T) {
	t.Parallel()
	s := providertest.FastGPTv2(t, providertest.Say("ok"))
	request := requestTo(s)
	expectText(t, request, "ok")
	request.CallbackToken, request.TaskState = "token", []byte(`{"active":"a"}`)
	expectText(t, request, "ok")
	first, second := s.Requests()[0], s.Requests()[1]
	if len(first.Variables) != 2 || second.Variables["countersignToken"] != "token" || second.Variables["taskState"] != `{"active":"a"}` {
		t.Errorf("the variables were %v, then %v", first.Variables, second.Variables)
	}
	if !strings.HasPrefix(first.ChatID, request.Turn.String()) || first.ChatID == second.ChatID || first.AppID != providertest.AppID || first.Tools != nil {
		t.Errorf("it sent %s, then %s", first.Body, second.Body)
	}
}

func TestAnAppCallsBackAndItsCallsAreNotOurs(t *testing.T) {
	t.Parallel()
	engine := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = io.WriteString(w, r.Header.Get("Authorization")+" "+string(body))
	}))
	defer engine.Close()
	request := requestTo(providertest.FastGPTv1(t, func(_ *providertest.Request, w *providertest.Writer) {
		w.Call("book", "{}")
		w.Raw(named("answer", `{"choices":[{"delta":{"tool_calls":[{"id":"1","function":{"name":"book"}}]}}]}`))
		_, body := w.CallBack(engine.URL, `{"day":1}`)
		w.Text(body)
	}))
	request.CallbackToken = "token"
	if reply := expectText(t, request, `Bearer token {"arguments":{"day":1}}`); reply.Calls != nil {
		t.Errorf("got %v", reply.Calls)
	}
}

func TestEventsBecomeText(t *testing.T) {
	t.Parallel()
	const choose = `{"type":"userSelect","params":{"description":"When?","userSelectOptions":[{"value":"Early"},{"value":"Late"}]}}`
	fast := named("fastAnswer", `{"choices":[{"delta":{"content":"Hi"}}]}`)
	for want, body := range map[string]string{
		"Hi\nWhen?\nEarly / Late": fast + named("chatTitle", "?") + named("interactive", `{"interactive":`+choose+`}`) + done,
		"When?\nEarly / Late":     named("interactive", `{"interactive":{"type":"childrenInteractive","params":{"childrenResponse":`+choose+`}}}`) + done,
		"Who?\nName":              named("interactive", `{"interactive":{"type":"userInput","params":{"description":"Who?","inputForm":[{"label":"Name"}]}}}`) + done,
		"Hi":                      fast + named("flowResponses", `[{"errorText":"x","errorCaptured":true},{"parentId":"p","error":"x"},{"toolDetail":[{"error":"x"}]}]`) + done,
		"plain":                   `{"choices":[{"message":{"content":[{"reasoning":{"content":"hm"}},{"text":{"content":"plain"}}]}}]}`,
	} {
		expectText(t, requestTo(providertest.FastGPTv2(t, raw(body))), want)
	}
}

func TestUsageComesFromNodesAtAnyDepth(t *testing.T) {
	t.Parallel()
	const nodes = `[{"inputTokens":1,"childrenResponses":[{"outputTokens":2,"pluginDetail":[{"toolCallInputTokens":10}]}]},` +
		`{"loopDetail":[{"toolDetail":[{"toolCallOutputTokens":20}]}]}]`
	for _, body := range []string{
		done + named("flowResponses", nodes),
		`{"responseData":` + nodes + `,"usage":{"prompt_tokens":1,"completion_tokens":1},"choices":[{"message":{"content":""}}]}`,
	} {
		if got := expectText(t, requestTo(providertest.FastGPTv1(t, raw(body))), "").Usage; got != (model.Usage{InputTokens: 11, OutputTokens: 22}) {
			t.Errorf("got %+v from %s", got, body)
		}
	}
}

func TestFailuresHideInsideA200(t *testing.T) {
	t.Parallel()
	for body, want := range map[string]model.Code{
		named("error", `{"message":"no"}`):                                     model.Failed,
		named("flowNodeResponse", `{"errorText":"no"}`) + done:                 model.Failed,
		done + named("flowResponses", `[{"error":{"message":"no"}}]`):          model.Failed,
		named("interactive", `{"interactive":{"type":"paymentPause"}}`) + done: model.Unauthorized,
		`{"code":514,"statusText":"unAuthApiKey"}`:                             model.Unauthorized,
	} {
		expectFailure(t, requestTo(providertest.FastGPTv2(t, raw(body))), want)
	}
}

func TestARunThatCannotBeReadIsStopped(t *testing.T) {
	t.Parallel()
	s := providertest.FastGPTv2(t, func(_ *providertest.Request, w *providertest.Writer) {
		w.Raw(named("answer", "{"))
		w.Wait(nil)
	})
	expectFailure(t, requestTo(s), model.Broken)
	eventually(t, s.Requests()[0].Cancelled)
}

func TestAbsurdCountsDoNotAddUpToANegativeCost(t *testing.T) {
	t.Parallel()
	nodes := strings.Repeat(named("flowNodeResponse", `{"inputTokens":1e18,"outputTokens":1e18}`), 50)
	used := expectText(t, requestTo(providertest.FastGPTv2(t, raw(nodes+done))), "").Usage
	if cost := (money.Price{Input: money.MaxPrice, Output: money.MaxPrice}).Of(used.InputTokens, used.OutputTokens); cost <= 0 {
		t.Errorf("%+v costs %s", used, cost)
	}
}
