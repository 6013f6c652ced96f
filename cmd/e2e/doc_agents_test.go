package e2e

import (
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/wording"
)

func TestDoc_TheRoomsAgentTalksAsItsPageShows(t *testing.T) {
	t.Parallel()
	s, shown := chatStartSite(t, chatSearching), docBlock(t, "agents.md", "text")
	chat := chatLaunch(t, s.URL)
	for _, said := range regexp.MustCompile(`(?m)^you> (.*\n)`).FindAllStringSubmatch(shown, -1) {
		chat.send(said[1])
	}
	if got := regexp.MustCompile(`(?m)^  (\* Talking to|\(draft\)).*\n`).ReplaceAllString(chat.end(0), ""); got != shown {
		t.Errorf("the page shows:\n%s", shown)
	}
	var writes []string
	for _, r := range s.rooms.Ledger("") {
		if r.Path != "/search" {
			writes = append(writes, r.Path+" "+r.Body)
		}
	}
	if got := strings.Join(writes, ", "); got != `/holds {"roomId":"r-2"}, /reservations {"holdId":"h-1"}` {
		t.Errorf("the system got %s", got)
	}
}

func TestDoc_TheRoomsAgentPresentsButtons(t *testing.T) {
	t.Parallel()
	user := chatStartSite(t, chatSearching).User(chatSecret, contracts.TokenRequest{User: "staff-1"})
	id := harness.Must(user.OpenConversation(t.Context(), "rooms"))(t).ConversationID
	var view string
	for frame, err := range user.StartTurn(t.Context(), id, "key", contracts.TurnRequest{Text: "A room for six"}) {
		if harness.Check(t, err); frame.Kind == contracts.FramePresentation {
			view = string(frame.Data)
		}
	}
	cliExpectText(t, view, `"buttons"`, `"r-2"`, "Willow, on floor 4")
}

// docKeys lists an entry's keys, with a section's own as section.key.
func docKeys(entry reflect.Type, prefix string) (keys []string) {
	for field := range entry.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		inner := field.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		if inner.Kind() == reflect.Struct {
			keys = append(keys, docKeys(inner, prefix+key+".")...)
		} else {
			keys = append(keys, prefix+key)
		}
	}
	return keys
}

func TestDoc_TheAgentsPageNamesEveryKeyAndPhrase(t *testing.T) {
	t.Parallel()
	var names []string
	for _, entry := range []any{catalog.AgentEntry{}, catalog.TaskEntry{}, catalog.LoosenEntry{}} {
		names = append(names, docKeys(reflect.TypeOf(entry), "")...)
	}
	for _, phrase := range wording.Phrases() {
		names = append(names, string(phrase))
	}
	page := string(harness.Must(os.ReadFile("../../docs/agents.md"))(t))
	for _, name := range names {
		if !strings.Contains(page, "`"+name+"`") {
			t.Errorf("docs/agents.md lacks `%s`", name)
		}
	}
}
