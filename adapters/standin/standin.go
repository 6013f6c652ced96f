// Package standin is the demo's stand-in for a language model. It is not a model: it is a few rules that know the demo
// hospital, in Chinese and English. It speaks the OpenAI wire format, so that the real adapter runs without a key.
package standin

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// Name is what the stand-in calls itself.
const Name = "stand-in"

const (
	maxBody       = 4 << 20
	runesPerPiece = 4
	bytesPerToken = 4
)

// Model answers POST …/chat/completions with a stream. Its zero value is ready.
type Model struct {
	// Delay is the pause between two pieces of text.
	Delay time.Duration
}

type request struct {
	Messages []message `json:"messages"`
	Tools    []call    `json:"tools"`
}

type message struct {
	Role    string `json:"role,omitempty"`
	Content string `json:"content,omitempty"`
	Calls   []call `json:"tool_calls,omitempty"`
}

type call struct {
	Index    int      `json:"index"`
	ID       string   `json:"id,omitempty"`
	Type     string   `json:"type,omitempty"`
	Function function `json:"function"`
}

type function struct {
	Name      string `json:"name,omitempty"`
	Arguments string `json:"arguments"`
}

type chunk struct {
	Object  string   `json:"object"`
	Model   string   `json:"model"`
	Choices []choice `json:"choices"`
	Usage   *usage   `json:"usage,omitempty"`
}

type choice struct {
	Index        int     `json:"index"`
	Delta        message `json:"delta"`
	FinishReason *string `json:"finish_reason"`
}

// usage is an estimate from the length of the text.
type usage struct {
	Input  int `json:"prompt_tokens"`
	Output int `json:"completion_tokens"`
	Total  int `json:"total_tokens"`
}

func (m Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var asked request
	switch {
	case r.Method != http.MethodPost || !strings.HasSuffix(r.URL.Path, "/chat/completions"):
		refuse(w, http.StatusNotFound, "The stand-in serves only POST /chat/completions.")
	case json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBody)).Decode(&asked) != nil || len(asked.Messages) == 0:
		refuse(w, http.StatusBadRequest, "The body is not a chat request with messages.")
	default:
		m.stream(r.Context(), w, asked, understand(asked).respond())
	}
}

func refuse(w http.ResponseWriter, status int, reason string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"error":{"type":"invalid_request_error","message":%q}}`, reason)
}

func (m Model) stream(ctx context.Context, w http.ResponseWriter, asked request, a answer) {
	w.Header().Set("Content-Type", "text/event-stream")
	for i, piece := range pieces(a.text) {
		if i > 0 && !m.pause(ctx) {
			return
		}
		write(w, []choice{{Delta: message{Content: piece}}}, nil)
	}
	reason := "stop"
	if a.call.Name != "" {
		reason = "tool_calls"
		writeCall(w, call{ID: "call_" + rand.Text(), Type: "function", Function: function{Name: a.call.Name}})
		for _, piece := range pieces(a.call.Arguments) {
			writeCall(w, call{Function: function{Arguments: piece}})
		}
	}
	write(w, []choice{{FinishReason: &reason}}, nil)
	write(w, []choice{}, estimate(asked, a))
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func (m Model) pause(ctx context.Context) (goOn bool) {
	select {
	case <-time.After(m.Delay):
		return true
	case <-ctx.Done():
		return false
	}
}

func pieces(text string) (all []string) {
	for piece := range slices.Chunk([]rune(text), runesPerPiece) {
		all = append(all, string(piece))
	}
	return all
}

func writeCall(w http.ResponseWriter, c call) {
	write(w, []choice{{Delta: message{Calls: []call{c}}}}, nil)
}

// write fails only when the caller has left.
func write(w http.ResponseWriter, choices []choice, counted *usage) {
	fmt.Fprintf(w, "data: %s\n\n", encode(chunk{"chat.completion.chunk", Name, choices, counted}))
	_ = http.NewResponseController(w).Flush()
}

func estimate(asked request, a answer) *usage {
	u := usage{Output: 1 + len(cmp.Or(a.text, a.call.Arguments))/bytesPerToken}
	for _, m := range asked.Messages {
		u.Input += 1 + len(m.Content)/bytesPerToken
	}
	u.Total = u.Input + u.Output
	return &u
}

// encode is for this package's own types, which always have a JSON form.
func encode[T any](value T) string {
	text, _ := json.Marshal(value)
	return string(text)
}
