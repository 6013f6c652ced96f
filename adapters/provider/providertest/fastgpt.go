package providertest

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/model"
)

// FastGPTv1 starts a FastGPT whose runs end when the client leaves, and whose node results come last.
func FastGPTv1(t Cleaner, handler Handler) *Server { return startFastGPT(t, handler, 1) }

// FastGPTv2 starts a FastGPT whose runs end early only by its stop call.
func FastGPTv2(t Cleaner, handler Handler) *Server { return startFastGPT(t, handler, 2) }

func startFastGPT(t Cleaner, handler Handler, version int) *Server {
	return start(t, catalog.FastGPT, fmt.Sprintf("/api/v%d", version), handler, func(s *Server, mux *http.ServeMux) {
		mux.HandleFunc("POST /chat/completions", func(w http.ResponseWriter, r *http.Request) { s.serveFastGPT(w, r, version) })
		if version == 2 {
			mux.HandleFunc("POST /chat/stop", s.stopChat)
		}
	})
}

func (s *Server) serveFastGPT(w http.ResponseWriter, r *http.Request, version int) {
	ctx := r.Context()
	if version == 2 {
		ctx = context.WithoutCancel(ctx)
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	request, ok := decode(r)
	d := &fastGPT{output: &output{to: w}, version: version}
	switch {
	case request.hasWrongKey():
		d.fail(http.StatusUnauthorized)
	case !ok || len(request.Messages) == 0 || !request.stream || !request.detail || request.ChatID == "":
		d.fail(http.StatusBadRequest)
	case !s.enter(request.ChatID, stop):
		d.fail(http.StatusConflict)
	default:
		defer s.leave(request.ChatID)
		s.run(ctx, request, d.output, d)
	}
}

// enter allows one run of a chat at a time.
func (s *Server) enter(chat string, stop context.CancelFunc) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running[chat] != nil {
		return false
	}
	s.running[chat] = stop
	return true
}

func (s *Server) leave(chat string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.running, chat)
}

func (s *Server) stopChat(w http.ResponseWriter, r *http.Request) {
	request, ok := decode(r)
	out := output{to: w}
	if !ok || request.AppID == "" || request.hasWrongKey() || r.Header.Get("Authorization") == "" {
		out.writeJSON(http.StatusBadRequest, `{"code":400,"statusText":"error","message":"A stop needs a key, an appId and a chatId."}`)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if stop := s.running[request.ChatID]; stop != nil {
		stop()
	}
	out.writeJSON(http.StatusOK, `{"code":200,"data":{"success":true}}`)
}

type fastGPT struct {
	*output
	version int
}

func (f *fastGPT) event(name, data string) { f.write("event: " + name + "\ndata: " + data + "\n\n") }

func (f *fastGPT) answer(delta, finishReason string) {
	f.event("answer", `{"id":"","object":"","created":0,"model":"","choices":[{"delta":{"role":"assistant",`+delta+
		`},"index":0,"finish_reason":`+finishReason+`}]}`)
}

func (f *fastGPT) text(piece string)  { f.answer(`"content":`+quote(piece), "null") }
func (f *fastGPT) think(piece string) { f.answer(`"reasoning_content":`+quote(piece), "null") }
func (f *fastGPT) heartbeat()         { f.text("") }

func (f *fastGPT) call(name, arguments string) {
	f.event("toolCall", `{"tool":{"id":"t1","toolName":`+quote(name)+`,"functionName":"node1","params":""}}`)
	f.event("toolParams", `{"tool":{"id":"t1","params":`+quote(arguments)+`}}`)
	f.event("toolResponse", `{"tool":{"id":"t1","response":"{\"resu"}}`)
}

var statusTexts = map[int]string{
	http.StatusUnauthorized:    "unAuthApiKey",
	http.StatusPaymentRequired: "aiPointsNotEnough",
	http.StatusConflict:        "chatIsGenerating",
	http.StatusTooManyRequests: "tooManyRequest",
}

// fail answers 200 for all but the rate limit.
func (f *fastGPT) fail(status int) {
	complaint := `{"code":500000,"statusText":` + quote(cmp.Or(statusTexts[status], "error")) + `,"message":"The fake was told to fail."}`
	if status == http.StatusTooManyRequests && !f.begun {
		f.writeJSON(status, complaint)
	} else {
		f.event("error", complaint)
	}
}

// finish shares the usage between a node and its child, so that only a reader of both gets it right.
func (f *fastGPT) finish(_ string, u model.Usage) {
	parent := fmt.Sprintf(`"id":"n1","toolCallInputTokens":%d,"toolCallOutputTokens":%d`, u.InputTokens-u.InputTokens/2, u.OutputTokens-u.OutputTokens/2)
	child := fmt.Sprintf(`"id":"n2","inputTokens":%d,"outputTokens":%d`, u.InputTokens/2, u.OutputTokens/2)
	if f.version == 2 {
		f.event("flowNodeResponse", `{"parentId":"n1",`+child+`}`)
		f.event("flowNodeResponse", `{`+parent+`}`)
		f.event("workflowDuration", `{"durationSeconds":0.1}`)
	}
	f.answer(`"content":null`, `"stop"`)
	f.event("answer", "[DONE]")
	if f.version == 1 {
		f.event("flowResponses", `[{`+parent+`,"toolDetail":[{`+child+`}]}]`)
	}
}
