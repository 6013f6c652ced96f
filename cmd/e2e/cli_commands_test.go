package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	trace "go.opentelemetry.io/proto/slim/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func cliJSON[T any](t *testing.T, args ...string) (value T) {
	t.Helper()
	harness.Check(t, json.Unmarshal([]byte(cliSucceeds(t, nil, append(args, "--json")...)), &value))
	return value
}

func TestCLI_AnOperatorMintsListsShowsAndResolves(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	token := strings.TrimSpace(cliSucceeds(t, nil, cliAt(s.Node, kioskSecret, "token", "mint", "parent", "--subject", "child", "--attributes", `{"a":1}`)...))
	user := s.As(token)
	booked := book(t, user, `{"slotId":"s\u001b[2J"}`)
	doubted := s.inDoubt(t, user, slot(2))
	cliExpectText(t, cliSucceeds(t, nil, cliAt(s.Node, token, "commands", "show", booked.CommandID)...), "SUCCEEDED", "child", booked.TraceID)

	operator := func(args ...string) []string {
		return cliAt(s.Node, operatorSecret, append([]string{"commands"}, args...)...)
	}
	queue := cliSucceeds(t, nil, operator("list", "--state", "unknown")...)
	expectMentions(t, queue, doubted.CommandID, doubted.TraceID)
	expectSilentOn(t, queue, booked.CommandID)
	gateExpect(t, "all commands", len(cliJSON[contracts.CommandList](t, operator("list", "--limit=0")...).Items), 2)
	newest := cliJSON[contracts.CommandList](t, operator("list", "--limit=1")...)
	gateExpect(t, "the newest of more", len(newest.Items) == 1 && newest.Items[0].CommandID == doubted.CommandID && newest.NextCursor != "", true)

	cliFails(t, harness.Launch(t, nil, operator("resolve", doubted.CommandID, "maybe", "a guess")...), 1, "state")
	cliFails(t, harness.Launch(t, nil, cliAt(s.Node, foreignSecret, "commands", "show", doubted.CommandID)...), 1, "FORBIDDEN")
	cliFails(t, harness.Launch(t, nil, cliAt(s.Node, kioskSecret, "token", "mint", "p", "--attributes", "a=1")...), 2, "--attributes")
	expectState(t, cliJSON[contracts.Command](t, operator("resolve", doubted.CommandID, "failed", "not in the ledger")...), contracts.StateFailed)
	expectState(t, current(t, user, doubted), contracts.StateFailed)

	narrow := cliJSON[contracts.Token](t, cliAt(s.Node, kioskSecret, "token", "mint", "p", "--scopes", "turns", "--ttl", "1h")...)
	expectProblem(t, errorOf(s.As(narrow.Token).Commands(t.Context(), "", contracts.Page{})), contracts.CodeForbidden)
}

func TestCLI_ATraceIsSavedAsOTLPWithNoContent(t *testing.T) {
	t.Parallel()
	s := sseStart(t)
	user, file := s.patient("patient-1"), filepath.Join(t.TempDir(), "trace.otlp")
	turn := sseTalk(t, user, sseConverse(t, user, "desk"), contracts.TurnRequest{Text: s.search(), Capabilities: &contracts.Capabilities{Presentation: new(false)}})
	cliSucceeds(t, nil, cliAt(s.Node, analystSecret, "trace", turn.TraceID, "--otlp", file)...)
	body := harness.Must(os.ReadFile(file))(t)
	expectSilentOn(t, body, "patient-1", "Looking", "Tuesday")
	var saved trace.TracesData
	harness.Check(t, proto.Unmarshal(body, &saved))
	spans := saved.ResourceSpans[0].ScopeSpans[0].Spans
	var names []string
	for _, span := range spans {
		names = append(names, span.Name)
	}
	gateExpect(t, "the spans", strings.Join(names, ", "), "chat small, execute_tool find, chat small, turn")
	expectUnder(t, spans[3], spans[:3]...)
}
