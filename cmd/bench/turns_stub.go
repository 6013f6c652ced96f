package main

import (
	"io"
	"net/http"
	"time"
)

const (
	slowView   = 100 * time.Millisecond
	deltaEvery = 100 * time.Millisecond
	// longDeltas is the length of a long answer, each piece of which is deltaText.
	longDeltas = 200
	deltaText  = "word "
)

// turnsCatalog has an agent for each way that a presentation can go. Its variables are the stand-ins' address and the secret.
var turnsCatalog = `egress: {allow: [127.0.0.1]}
clients:
  - {id: bench, tenant: bench, secret: "${BENCH_SECRET}", scopes: [turns, commands], tools: [find, hold, release, book, slow, failing]}
tools:
  - {name: find, tenant: bench, risk: L0, call: {http: {url: "${BENCH_STUB_URL}/find"}}}
  - {name: slow, tenant: bench, risk: L0, input: {additionalProperties: true}, call: {http: {url: "${BENCH_STUB_URL}/slow"}}}
  - {name: failing, tenant: bench, risk: L0, input: {additionalProperties: true}, call: {http: {url: "${BENCH_STUB_URL}/failing"}}}
  - {name: hold, tenant: bench, risk: L1, input: {properties: {id: {type: string}}}, undo: {tool: release}, call: {http: {url: "${BENCH_STUB_URL}/write"}}}
  - {name: release, tenant: bench, risk: L1, input: {properties: {id: {type: string}}}, call: {http: {url: "${BENCH_STUB_URL}/write"}}}
  - {name: book, tenant: bench, risk: L2, input: {properties: {id: {type: string}}}, call: {http: {url: "${BENCH_STUB_URL}/write"}}}
providers:
  - {name: instant, tenant: bench, kind: openai, url: "${BENCH_STUB_URL}", models: [instant]}
agents:` + turnsAgent("plain", "") + turnsAgent("slow", ", tool: slow") + turnsAgent("failing", ", tool: failing")

func turnsAgent(name, renderer string) string {
	return `
  - name: ` + name + `
    tenant: bench
    provider: instant
    model: instant
    tools: [find]
    tasks:
      - name: booking
        search: find
        candidates: {items: result.slots, id: item.id, label: item.time}
        hold: {tool: hold, arguments: '{"id": item.id}'}
        prepare: {tool: book, arguments: '{"id": hold.id}'}
        presentation: {view: '{"rows": candidates}'` + renderer + `}`
}

// turnsStandIns are the tools, and a provider that answers at once in the OpenAI wire format.
func turnsStandIns() http.Handler {
	mux := http.NewServeMux()
	answer := func(body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }
	}
	mux.Handle("/find", answer(`{"slots":[{"id":"a","time":"08:30"},{"id":"b","time":"09:30"},{"id":"c","time":"10:30"},{"id":"d","time":"14:00"}]}`))
	mux.Handle("/write", answer(`{"id":"w"}`))
	mux.HandleFunc("/slow", func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(slowView)
		answer(`{"html":"<p>view</p>"}`)(w, r)
	})
	mux.HandleFunc("/failing", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) })
	mux.HandleFunc("/chat/completions", complete)
	return mux
}

// complete does what the last message says: "search" calls the tool, "long" streams slowly, and anything else is answered.
func complete(w http.ResponseWriter, r *http.Request) {
	const text = `{"content":"` + deltaText + `"}`
	switch lastMessage(r) {
	case "search":
		writeChunk(w, `{"tool_calls":[{"index":0,"id":"c","function":{"name":"find","arguments":"{}"}}]}`, `"tool_calls"`)
	case "long":
		ticker := time.NewTicker(deltaEvery)
		defer ticker.Stop()
		for i := 0; i < longDeltas && http.NewResponseController(w).Flush() == nil; i++ {
			<-ticker.C
			writeChunk(w, text, "null")
		}
		writeChunk(w, "{}", `"stop"`)
	default:
		writeChunk(w, text, `"stop"`)
	}
	_, _ = io.WriteString(w, "data: [DONE]\n\n")
}
