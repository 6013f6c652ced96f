package e2e

import (
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/cmd/internal/manual"
	"github.com/countersign-engine/countersign/contracts"
)

func docPages(t *testing.T) []manual.Page { return harness.Must(manual.Read("../.."))(t) }

// docFile returns the example that the manual shows under a file's name.
func docFile(t *testing.T, name string) string {
	t.Helper()
	for _, page := range docPages(t) {
		for _, block := range page.Blocks() {
			if block.File == name {
				return block.Text
			}
		}
	}
	t.Fatalf("the manual has no %s", name)
	return ""
}

func TestManual_TheRoomsAgentPresentsButtons(t *testing.T) {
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
