package provider

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"
	"unicode/utf8"

	"github.com/countersign-engine/countersign/domain/model"

	"github.com/countersign-engine/countersign/domain/catalog"
)

// fuzzFormat holds that any bytes keep the promises about text, and mean the same however they are cut.
func fuzzFormat(f *testing.F, begin func(*transcript) format, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, body string) {
		hear := func(from io.Reader) (string, model.Code) {
			var heard strings.Builder
			said := &transcript{silence: watch(catalog.Timeouts{FirstToken: time.Hour, Gap: time.Hour}, func() {}), onText: func(piece string) {
				if heard.WriteString(piece); piece == "" || !utf8.ValidString(piece) {
					t.Errorf("heard %q", piece)
				}
			}}
			defer said.silence.pause()
			failure := read(from, begin(said), said)
			if heard.String() != said.text.String() {
				t.Errorf("heard %q, and kept %q", heard.String(), said.text.String())
			}
			return heard.String(), failure
		}
		text, failure := hear(strings.NewReader(body))
		if cutText, cutFailure := hear(iotest.OneByteReader(strings.NewReader(body))); cutText != text || cutFailure != failure {
			t.Errorf("got %q %s at once, and %q %s by bytes", text, failure, cutText, cutFailure)
		}
	})
}

func FuzzOpenAI(f *testing.F) {
	fuzzFormat(f, func(said *transcript) format { return &openAIAnswer{words: words{said: said}} },
		": keep-alive\n\ndata: {\"choices\":[{\"delta\":{\"content\":\"<think>a</think>b\\ud83d\"},\"finish_reason\":\"stop\"}]}\r\n\r\ndata: [DONE]",
		`data: {"choices":[{"delta":{"reasoning":"a","tool_calls":[{"index":0,"id":"1","function":{"name":"a","arguments":"{"}}]}}]}`,
		"data: {\"choices\":[{\"delta\":{\"content\":\"\xe5\xa4\"}}]}\n\nerror: {\"code\":429}\n\n",
		`{"choices":[{"message":{"content":[{"type":"text","text":"a"}]}}],"usage":{"prompt_tokens":1e300}}`)
}

func FuzzFastGPT(f *testing.F) {
	fuzzFormat(f, func(said *transcript) format { return &fastGPTAnswer{words: words{said: said}} },
		"event: answer\ndata: {\"choices\":[{\"delta\":{\"content\":\"明\"}}]}\n\nevent: answer\ndata: [DONE]\n\nevent: flowResponses\ndata: [{\"toolDetail\":[{\"inputTokens\":1}]}]\n\n",
		"event: interactive\ndata: {\"interactive\":{\"params\":{\"description\":\"a\",\"userSelectOptions\":[{\"value\":\"b\"}]}}}\n\n",
		"event: flowNodeResponse\ndata: {\"errorText\":\"a\"}\n\nevent: error\ndata: {\"statusText\":\"unAuthApiKey\"}\n\n",
		`{"responseData":[{"outputTokens":-1}],"choices":[{"message":{"content":[{"text":{"content":"a"}}]}}]}`)
}
