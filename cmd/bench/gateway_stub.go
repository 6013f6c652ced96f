package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"time"
)

const (
	gatewayProviders, modelsEach = 8, 8
	// piece is about four tokens.
	piece = "sixteen letters "
)

// gatewayCatalog has an agent for each pair of provider and model, all on one budget that is never reached.
func gatewayCatalog() string {
	providers, agents := "providers:", "\nagents:"
	for p := range gatewayProviders {
		providers += fmt.Sprintf("\n  - {name: p%d, tenant: bench, kind: openai, url: \"${BENCH_STUB_URL}\", models: [m0, m1, m2, m3, m4, m5, m6, m7], price: {input: 0.5, output: 2}}", p)
	}
	for pair := range gatewayProviders * modelsEach {
		agents += fmt.Sprintf("\n  - {name: a%d, tenant: bench, provider: p%d, model: m%d}", pair, pair%gatewayProviders, pair/gatewayProviders)
	}
	return `egress: {allow: [127.0.0.1]}
clients: [{id: bench, tenant: bench, secret: "${BENCH_SECRET}", scopes: [turns, commands]}]
tenants: [{name: bench, budget: {day: {tokens: 100000000000}, month: {cost: 1000000}}, userRate: {perMinute: 1000000}}]
workspaces: [{name: default, tenant: bench, parameters: {maxOutputTokens: 300000}}]
` + providers + agents
}

// modelStandIn is a provider in the OpenAI wire format. A message begins with the bytes that it wants back, and the
// milliseconds between pieces.
type modelStandIn struct {
	*httptest.Server
	connections, calls atomic.Int64
}

func startModelStandIn() *modelStandIn {
	m := new(modelStandIn)
	m.Server = httptest.NewUnstartedServer(m)
	m.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			m.connections.Add(1)
		}
	}
	m.Start()
	return m
}

func (m *modelStandIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.calls.Add(1)
	var size, pause int
	if _, err := fmt.Sscan(lastMessage(r), &size, &pause); err != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	for range size / len(piece) {
		writeChunk(w, `{"content":"`+piece+`"}`, "null")
		if pause > 0 && http.NewResponseController(w).Flush() == nil {
			time.Sleep(time.Duration(pause) * time.Millisecond)
		}
	}
	writeChunk(w, "{}", `"stop"`)
	fmt.Fprintf(w, `data: {"choices":[],"usage":{"prompt_tokens":%d,"completion_tokens":%d}}`+"\n\n", r.ContentLength/4, size/4)
	_, _ = io.WriteString(w, "data: [DONE]\n\n")
}

// lastMessage is empty for a request that has none.
func lastMessage(r *http.Request) string {
	var request struct{ Messages []struct{ Content string } }
	if json.NewDecoder(r.Body).Decode(&request) != nil || len(request.Messages) == 0 {
		return ""
	}
	return request.Messages[len(request.Messages)-1].Content
}

func chunk(delta, finish string) string {
	return `data: {"choices":[{"delta":` + delta + `,"finish_reason":` + finish + "}]}\n\n"
}

func writeChunk(w io.Writer, delta, finish string) { _, _ = io.WriteString(w, chunk(delta, finish)) }

// order is a message of about so many bytes, with the digits and names that make masking look twice.
func order(input, output int, pause time.Duration) string {
	const prose = "Is Dr. Wang free on 2027-01-05 at 08:30, in room 214? 明天上午呼吸科还有号吗？ "
	return fmt.Sprintf("%d %d %s", output, pause.Milliseconds(), strings.Repeat(prose, input/len(prose)))
}
