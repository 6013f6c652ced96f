package provider_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/adapters/provider/providertest"
	"github.com/countersign-engine/countersign/domain/model"
)

const finished = `data: {"choices":[{"delta":{},"finish_reason":"stop"}]}` + "\n\n"

func deltaFrame(fields string) string {
	return `data: {"choices":[{"delta":{` + fields + `}}]}` + "\n\n"
}

func callsOf(t *testing.T, reply model.Reply) string {
	t.Helper()
	var calls []string
	seen := map[string]bool{"": true}
	for _, call := range reply.Calls {
		if seen[call.ID] {
			t.Errorf("the id %q is not unique", call.ID)
		}
		seen[call.ID], calls = true, append(calls, call.Name+call.Arguments)
	}
	return strings.Join(calls, " ")
}

func answering(request errand, reply model.Reply) errand {
	request.Messages = append(request.Messages, model.Message{Role: model.Assistant, Text: reply.Text, Thinking: reply.Thinking, Calls: reply.Calls})
	for _, call := range reply.Calls {
		request.Messages = append(request.Messages, model.Message{Role: model.ToolResult, CallID: call.ID, Text: "{}"})
	}
	return request
}

func TestCallsMakeTheRoundTripUnderEveryQuirk(t *testing.T) {
	t.Parallel()
	all := []providertest.Quirk{
		0, providertest.DeepSeek, providertest.Qwen, providertest.VLLM, providertest.Ollama, providertest.LlamaCpp,
		providertest.Ollama | providertest.NoCallID, providertest.Ollama | providertest.NoCallID | providertest.NoCallIndex,
		providertest.NoCallID | providertest.ZeroCallIndex, providertest.PlainJSON | providertest.NoCallID | providertest.ThinkTags,
	}
	for quirk := providertest.KeepAlive; quirk <= providertest.PlainJSON; quirk <<= 1 {
		all = append(all, quirk)
	}
	for _, quirks := range all {
		s := providertest.OpenAI(t, providertest.Script(func(_ *providertest.Request, w *providertest.Writer) {
			w.Heartbeat()
			w.Think("hm")
			w.Text("Looking.")
			w.Call("find", `{"day":"明天","in":{"n":9007199254740993}}`)
			w.Call("find", `{"day":2}`)
			w.Call("other", "")
		}, providertest.Say("Found.")), quirks)
		reply := expectText(t, requestTo(s), "Looking.")
		const want = `find{"day":"明天","in":{"n":9007199254740993}} find{"day":2} other{}`
		if got := callsOf(t, reply); got != want || reply.Thinking != "hm" || reply.Usage != providertest.DefaultUsage {
			t.Errorf("quirks %b: got %+v", quirks, reply)
		}
		expectText(t, answering(requestTo(s), reply), "Found.")
	}
}

func TestOddFragmentsBecomeCalls(t *testing.T) {
	t.Parallel()
	for want, fragments := range map[string][]string{
		`a{"x":1} b{"y":2}`: {
			`{"index":0,"id":"1","function":{"name":"a","arguments":"{\"x\""}},{"index":1,"id":"2","function":{"name":"b","arguments":"{\"y\""}}`,
			`{"index":0,"function":{"arguments":":1}"}}`, `{"index":1,"function":{"arguments":":2}"}}`,
		},
		`a{"x":{}}`: {
			`{"index":0,"id":"1","function":{"name":"a","arguments":"{\"x\":"}}`, `{"index":0,"id":"1","function":{"name":"a","arguments":"{}}"}}`,
			`{"index":0,"id":"1","function":{"name":"a","arguments":""}}`, `{"index":1,"id":"","function":{"name":"","arguments":""}}`,
		},
		`a{} a{"x":1}`: {`{"index":0,"id":"same","function":{"name":"a"}}`, `{"index":1,"id":"same","function":{"name":"a","arguments":{"x":1}}}`},
	} {
		var stream []string
		for _, fragment := range fragments {
			stream = append(stream, deltaFrame(`"tool_calls":[`+fragment+`]`))
		}
		if got := callsOf(t, expectText(t, requestTo(providertest.OpenAI(t, raw(append(stream, finished)...))), "")); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestNamesThatOpenAIRefusesSurvive(t *testing.T) {
	t.Parallel()
	s := providertest.OpenAI(t, func(r *providertest.Request, w *providertest.Writer) {
		for _, tool := range r.Tools {
			w.Call(tool.Name, "{}")
		}
		w.Call("made.up", "{not JSON")
	})
	long := strings.Repeat("n", 70)
	names := []string{"his.find_all", "his_find_all", "his.find.all", long + "1", long + "2"}
	request := requestTo(s)
	request.Tools = nil
	for _, name := range names {
		request.Tools = append(request.Tools, model.Tool{Name: name})
	}
	reply := expectText(t, request, "")
	if got, want := callsOf(t, reply), strings.Join(names, "{} ")+"{} made.up{not JSON"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	expectText(t, answering(request, reply), "")
	again := s.Requests()[1]
	if calls := again.Messages[4].Calls; calls[0].Name != again.Tools[0].Name || calls[len(names)].Arguments != "{}" {
		t.Errorf("the calls went back as %v", calls)
	}
}

func TestNoCallSurvivesABadEnding(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		quirks providertest.Quirk
		reason string
		want   model.Code
	}{
		{0, "length", model.Truncated}, {providertest.PlainJSON, "length", model.Truncated}, {0, "content_filter", model.Filtered},
		{providertest.DeepSeek, "insufficient_system_resource", model.Failed},
		{providertest.VLLM, "", model.RateLimited}, {providertest.LlamaCpp, "", model.RateLimited}, {providertest.Ollama, "", model.Broken},
	} {
		expectFailure(t, requestTo(providertest.OpenAI(t, func(_ *providertest.Request, w *providertest.Writer) {
			if w.Call("find", "{}"); c.reason == "" {
				w.Fail(http.StatusTooManyRequests)
			}
			w.FinishWith(c.reason)
		}, c.quirks)), c.want)
	}
}

func TestOddAnswersFail(t *testing.T) {
	t.Parallel()
	for body, want := range map[string]model.Code{
		"":                 model.Broken,
		"<html></html>":    model.Broken,
		"data: [DONE]\n\n": model.Broken,
		"error: {}":        model.Failed,
		"{}":               model.Failed,
		`{"error":{"code":"insufficient_quota"}}`:           model.Unauthorized,
		`data: {"error":{"code":"data_inspection_failed"}}`: model.Filtered,
		`data: {"object":"error","code":429}`:               model.RateLimited,
		finished + `data: {"error":"out of memory"}`:        model.Failed,
	} {
		expectFailure(t, requestTo(providertest.OpenAI(t, raw(body))), want)
	}
}

func TestOddAnswersAreRead(t *testing.T) {
	t.Parallel()
	content := func(text string) string { return deltaFrame(`"content":"` + text + `"`) }
	for want, body := range map[string]string{
		"😀":           content(`\ud83d`) + content(`\ude00`) + finished,
		"明天":          content("明\xe5") + content("\xa4") + content("\xa9") + finished,
		`\ud83d`:      content(`\\ud83d`) + finished,
		"a\uFFFDb":    content("a\xffb") + finished,
		"windows":     "\uFEFF" + strings.ReplaceAll(content("windows")+finished, "\n", "\r\n"),
		"a\nerror: b": content(`a\nerror: b`) + finished,
		"No.":         deltaFrame(`"refusal":"No."`) + finished,
		"parts":       deltaFrame(`"content":[{"type":"thinking","text":"hm"},{"type":"text","text":"parts"}]`) + finished,
		"plain":       "\n\n" + `{"choices":[{"message":{"content":"plain"}}]}`,
	} {
		expectText(t, requestTo(providertest.OpenAI(t, raw(strings.Split(body, "")...))), want)
	}
}

func TestAStreamLeftOpenAfterDoneIsComplete(t *testing.T) {
	t.Parallel()
	request := requestTo(providertest.OpenAI(t, func(_ *providertest.Request, w *providertest.Writer) {
		w.Raw(deltaFrame(`"content":"ok"`) + finished + "data: [DONE]\n\n")
		w.Wait(nil)
	}))
	request.Provider.Timeouts.FirstToken, request.Provider.Timeouts.Gap = time.Hour, time.Hour
	expectText(t, request, "ok")
}

func TestCallsAreBounded(t *testing.T) {
	t.Parallel()
	for _, calls := range [][]model.Call{
		slices.Repeat([]model.Call{{Name: "find"}}, 33), {{Name: "find", Arguments: strings.Repeat("1", 256<<10+1)}}, {{Name: strings.Repeat("n", 2000)}},
	} {
		expectFailure(t, requestTo(providertest.OpenAI(t, func(_ *providertest.Request, w *providertest.Writer) {
			for _, call := range calls {
				w.Call(call.Name, call.Arguments)
			}
		}, providertest.WholeCalls)), model.Broken)
	}
}

func TestRetryAfterIsReadInEachForm(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		millis, after string
		want          time.Duration
	}{
		{"1500", "9", 1500 * time.Millisecond}, {"", "9", 9 * time.Second}, {"NaN", "-1", 0}, {"", "1e300", 24 * time.Hour},
		{"", "Fri, 01 Jan 2100 00:00:00 GMT", 24 * time.Hour}, {"", "Sat, 01 Jan 2000 00:00:00 GMT", 0},
	} {
		_, failure := expectFailure(t, requestTo(providertest.OpenAI(t, func(_ *providertest.Request, w *providertest.Writer) {
			w.Header().Set("Retry-After-Ms", c.millis)
			w.Header().Set("Retry-After", c.after)
			w.Fail(http.StatusTooManyRequests)
		})), model.RateLimited)
		if failure.RetryAfter != c.want || failure.Status != http.StatusTooManyRequests {
			t.Errorf("%+v: got %+v", c, failure)
		}
	}
}
