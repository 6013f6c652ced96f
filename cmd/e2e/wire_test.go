package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

// wireAnswer is what the Go client does not show of an answer.
type wireAnswer struct {
	status int
	header http.Header
	body   string
}

// postText posts a body exactly as it is written. An empty key sends none.
func postText(t *testing.T, user contracts.Client, route, key, body string, options ...contracts.Option) wireAnswer {
	t.Helper()
	r := harness.Must(http.NewRequestWithContext(t.Context(), http.MethodPost, user.URL+route, strings.NewReader(body)))(t)
	r.Header.Set("Authorization", "Bearer "+user.Credential)
	r.Header.Set("Content-Type", "application/json")
	if key != "" {
		r.Header.Set("Idempotency-Key", key)
	}
	for _, option := range options {
		option(r.Header)
	}
	return answerTo(t, http.DefaultTransport, r)
}

// getText gets a page that needs no credential.
func getText(t *testing.T, url string) string {
	t.Helper()
	return answerTo(t, http.DefaultTransport, harness.Must(http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil))(t)).body
}

func answerTo(t testing.TB, transport http.RoundTripper, r *http.Request) wireAnswer {
	t.Helper()
	response, err := transport.RoundTrip(r)
	harness.Check(t, err)
	defer response.Body.Close()
	return wireAnswer{response.StatusCode, response.Header, string(harness.Must(io.ReadAll(response.Body))(t))}
}

func postConfirm(t *testing.T, user contracts.Client, c contracts.Command, key string, options ...contracts.Option) wireAnswer {
	t.Helper()
	return postText(t, user, "/v2/commands/"+c.CommandID+"/confirm", key, `{"digest":"`+c.Digest+`"}`, options...)
}

func (a wireAnswer) expect(t testing.TB, status int, words ...string) {
	t.Helper()
	if a.status != status {
		t.Fatalf("got %d %s, want %d", a.status, a.body, status)
	}
	expectMentions(t, a.body, words...)
}

func (a wireAnswer) expectProblem(t *testing.T, code contracts.Code, detail string) wireAnswer {
	t.Helper()
	var p contracts.Problem
	if err := json.Unmarshal([]byte(a.body), &p); err != nil || p.Code != code || p.Status != a.status || len(p.TraceID) != 32 || !strings.Contains(p.Detail, detail) {
		t.Errorf("got %.300s, want %s with %q", a.body, code, detail)
	}
	a.expect(t, contracts.Statuses[code])
	return a
}

func (a wireAnswer) expectHeader(t testing.TB, name, want string) {
	t.Helper()
	if got := a.header.Get(name); got != want {
		t.Errorf("%s is %q, want %q", name, got, want)
	}
}
