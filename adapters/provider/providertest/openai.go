package providertest

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/model"
)

const runesPerFragment = 8

var toolName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

// OpenAI starts an OpenAI-style server. Like OpenAI, it refuses a tool's name with a dot, and a call with no result.
func OpenAI(t Cleaner, handler Handler, quirks ...Quirk) *Server {
	var all Quirk
	for _, quirk := range quirks {
		all |= quirk
	}
	return start(t, catalog.OpenAI, "/v1", handler, func(s *Server, mux *http.ServeMux) {
		mux.HandleFunc("POST /chat/completions", func(w http.ResponseWriter, r *http.Request) { s.serveOpenAI(w, r, all) })
	})
}

func (s *Server) serveOpenAI(w http.ResponseWriter, r *http.Request, quirks Quirk) {
	request, ok := decode(r)
	if !request.stream {
		quirks |= PlainJSON
	}
	d := &openAI{output: &output{to: w}, Quirk: quirks, wantsUsage: request.wantsUsage}
	switch {
	case request.hasWrongKey():
		d.fail(http.StatusUnauthorized)
	case !ok || !wellFormed(request, quirks):
		d.fail(http.StatusBadRequest)
	default:
		s.run(r.Context(), request, d.output, d)
	}
}

func wellFormed(r *Request, quirks Quirk) bool {
	var unanswered []string
	for _, m := range r.Messages {
		if i := slices.Index(unanswered, m.CallID); m.Role == model.ToolResult && i >= 0 {
			unanswered = slices.Delete(unanswered, i, i+1)
		} else if m.Role == model.ToolResult || len(unanswered) > 0 {
			return false
		}
		for _, call := range m.Calls {
			if unanswered = append(unanswered, call.ID); !toolName.MatchString(call.Name) || quirks.has(NeedsThinkingBack) && m.Thinking == "" {
				return false
			}
		}
	}
	badName := func(t model.Tool) bool { return !toolName.MatchString(t.Name) }
	return len(r.Messages) > 0 && len(unanswered) == 0 && !slices.ContainsFunc(r.Tools, badName)
}

type openAI struct {
	*output
	Quirk
	wantsUsage bool
	// calls, said and thought are kept for PlainJSON.
	calls         []string
	said, thought strings.Builder
}

func (o *openAI) frame(choices, usage string) {
	if o.has(RunningUsage) {
		usage = cmp.Or(usage, usageJSON(model.Usage{InputTokens: 1, OutputTokens: 1}))
	}
	o.write(o.pick(KeepAlive, ": keep-alive\n\n", "") +
		`data: {"id":"chatcmpl-1","object":"chat.completion.chunk","choices":[` + choices + `],"usage":` + cmp.Or(usage, "null") + "}\n\n")
}

func (o *openAI) delta(fields string) {
	if o.has(PlainJSON) {
		return
	}
	if !o.begun {
		o.frame(`{"index":0,"delta":{"role":"assistant","content":`+o.pick(NullContent, "null", `""`)+`},"finish_reason":null}`, "")
	}
	o.frame(`{"index":0,"delta":{`+fields+`},"finish_reason":null}`, "")
}

func (o *openAI) text(piece string) {
	if o.has(PlainJSON) {
		o.said.WriteString(piece)
	}
	o.delta(`"content":` + quote(piece))
}

func (o *openAI) think(piece string) {
	if o.has(ThinkTags) {
		for _, cut := range []string{"<thi", "nk>" + piece + "</", "think>"} {
			o.text(cut)
		}
		return
	}
	o.thought.WriteString(piece)
	o.delta(o.pick(ReasoningField, `"reasoning":`, `"content":null,"reasoning_content":`) + quote(piece))
}

func (o *openAI) call(name, arguments string) {
	index := o.pick(NoCallIndex, "", o.pick(ZeroCallIndex, `"index":0,`, fmt.Sprintf(`"index":%d,`, len(o.calls))))
	head := o.pick(NoCallID, "", `"id":"call_`+rand.Text()+`",`) + `"type":"function","function":{"name":` + quote(name) + `,"arguments":`
	o.calls = append(o.calls, "{"+head+quote(arguments)+"}}")
	fragment := func(head, arguments string) { o.delta(`"tool_calls":[{` + index + head + quote(arguments) + `}}]`) }
	if o.has(WholeCalls) {
		fragment(head, arguments)
		return
	}
	fragment(head, "")
	for piece := range slices.Chunk([]rune(arguments), runesPerFragment) {
		fragment(o.pick(EmptyCallFields, `"id":"","function":{"name":null,"arguments":`, `"function":{"arguments":`), string(piece))
	}
}

func (o *openAI) heartbeat() { o.write(o.pick(PlainJSON, "\n", ": keep-alive\n\n")) }

func (o *openAI) fail(status int) {
	complaint := fmt.Sprintf(`{"message":"The fake was told to fail.","type":"api_error","code":%d}`, status)
	switch {
	case !o.begun:
		o.writeJSON(status, `{"error":`+complaint+`}`)
	case o.has(SilentFailure):
	case o.has(ErrorLine):
		o.write("error: " + complaint + "\n\n")
	default:
		o.write(o.pick(PlainJSON, "", "data: ") + `{"error":` + complaint + "}\n\n" + o.pick(DoneAfterError, "data: [DONE]\n\n", ""))
	}
}

func (o *openAI) finish(reason string, usage model.Usage) {
	if len(o.calls) > 0 && !o.has(StopAfterCalls) {
		reason = cmp.Or(reason, "tool_calls")
	}
	reason = quote(cmp.Or(reason, "stop"))
	if o.has(PlainJSON) {
		o.finishWhole(reason, usage)
		return
	}
	o.frame(`{"index":0,"delta":{},"finish_reason":`+reason+`}`, "")
	if o.wantsUsage {
		o.frame("", usageJSON(usage))
	}
	o.write("data: [DONE]" + o.pick(BareDone, "", "\n\n"))
}

func (o *openAI) finishWhole(reason string, usage model.Usage) {
	body := fmt.Sprintf(`{"object":"chat.completion","choices":[{"index":0,"finish_reason":%s,`+
		`"message":{"role":"assistant","content":%s,"reasoning_content":%s,"tool_calls":[%s]}}],"usage":%s}`,
		reason, quote(o.said.String()), quote(o.thought.String()), strings.Join(o.calls, ","), usageJSON(usage))
	if o.begun {
		o.write(body)
	} else {
		o.writeJSON(http.StatusOK, body)
	}
}

func usageJSON(u model.Usage) string {
	return fmt.Sprintf(`{"prompt_tokens":%d,"completion_tokens":%d,"total_tokens":%d}`, u.InputTokens, u.OutputTokens, u.InputTokens+u.OutputTokens)
}
