package probe

import (
	"context"
	"crypto/rand"
	"strings"

	"github.com/countersign-engine/countersign/domain/model"
)

// checkApp tries what can be seen of a FastGPT app from outside. The token that it sends opens nothing.
func (p Probe) checkApp(ctx context.Context) []Check {
	toolCalls := Check{"tool calls", Unchecked, []string{
		"FastGPT runs its tools itself, so the normal, empty, bad-argument and timed-out calls were not tried",
		"nor were its call-backs, or the variable countersignToken",
	}}
	word := rand.Text()[:8]
	h, err := p.ask(ctx, model.Request{
		CallbackToken: "probe-token-that-opens-nothing", TaskState: []byte(`{"probeWord":"` + word + `"}`),
		Messages: []model.Message{
			{Role: model.System, Text: "This is a test of the connection. Use no tool."},
			{Role: model.User, Text: "In two full sentences, say what you can help with. Then repeat the probeWord in your task state, if you have one."},
		},
	})
	if err != nil {
		return []Check{failed("connection", err), toolCalls}
	}
	streaming := Check{Name: "streaming"}
	streaming.requireStreaming(h)
	checks := []Check{{"connection", Pass, []string{"accepted the key and ran the app"}}, streaming, checkVariables(h.Text, word), checkUsage(h.Usage)}
	if strings.HasSuffix(p.Provider.URL, "/v2") && p.Provider.AppID == "" {
		checks = append(checks, Check{"cancelling", Stop, []string{"v2 stops a run only when told its app; give the provider an appId"}})
	}
	return append(checks, toolCalls)
}

// checkVariables cannot fail, since an app that has the variable need not show it to its model.
func checkVariables(answer, word string) Check {
	if strings.Contains(answer, word) {
		return Check{"variables", Pass, []string{"repeated a word that was only in taskState"}}
	}
	return Check{"variables", Unchecked, []string{"did not repeat a word from taskState; see that the app declares it and has {{taskState}} in its prompt"}}
}
