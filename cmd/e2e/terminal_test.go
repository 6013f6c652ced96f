package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

var terminalLinks = regexp.MustCompile(`(?s)((http://\S+)/terminal/#(\w+)).*(http://\S+/console/sign-in#\w+)`)

// terminalSignIn asks for the page's session, as the page does.
func terminalSignIn(t *testing.T, url, key string) (status int, session map[string]json.RawMessage) {
	t.Helper()
	request := harness.Must(http.NewRequestWithContext(t.Context(), http.MethodPost, url+"/terminal/session", nil))(t)
	request.Header.Set("Authorization", "Bearer "+key)
	response, err := http.DefaultClient.Do(request)
	harness.Check(t, err)
	defer response.Body.Close()
	harness.Check(t, json.Unmarshal(harness.Must(io.ReadAll(response.Body))(t), &session))
	return response.StatusCode, session
}

// terminalExpectLinks requires that the demo's key, and nothing else, gets a token that reaches only a patient's own.
func terminalExpectLinks(t *testing.T, printed string) {
	t.Helper()
	links := terminalLinks.FindStringSubmatch(printed)
	if links == nil {
		t.Fatal("the demo printed no links")
	}
	url, key := links[2], links[3]
	expectMentions(t, getText(t, url+"/terminal/"), `src="main.js"`)
	for _, wrong := range []string{"", key[1:], strings.ToLower(key)} {
		if status, session := terminalSignIn(t, url, wrong); status != http.StatusUnauthorized || session["token"] != nil {
			t.Errorf("the key %q got %d", wrong, status)
		}
	}
	_, session := terminalSignIn(t, url, key)
	patient := contracts.Client{URL: url}
	harness.Check(t, json.Unmarshal(session["token"], &patient.Credential))
	harness.Must(patient.OpenConversation(t.Context(), "registration"))(t)
	expectProblem(t, errorOf(patient.Traces(t.Context(), contracts.TraceFilter{}, contracts.Page{})), contracts.CodeForbidden)
}

func TestTerminal_ServeSignsNobodyIn(t *testing.T) {
	t.Parallel()
	if status, _ := terminalSignIn(t, newSite(t, usualCatalog).URL, ""); status != http.StatusNotFound {
		t.Errorf("it answered %d", status)
	}
}
