package e2e

import (
	"slices"
	"testing"

	"github.com/countersign-engine/countersign/contracts"
)

func TestMCPWriteIsAskedSentOnceAndTraced(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	user := s.User(kioskSecret, contracts.TokenRequest{User: "patient-1", Organisation: "ward-7"})
	host := mcpConnect(t, user, mcpAccept)

	for _, tool := range []string{"book", "hold"} {
		r := host.invoke(tool, `{"slotId":"private-slot"}`).expect(t, contracts.StateSucceeded, "", `"result":{"ok":true}`, `"idempotentHit":false`)
		s.expectWrites(t, "/"+tool, 1)
		c := current(t, user, contracts.Command{CommandID: r.CommandID})
		if c.TraceID != r.TraceID || !slices.Contains(host.questions(), c.Summary) {
			t.Errorf("the user was asked %q about %+v", host.questions(), c)
		}
		steps := s.expectSteps(t, r.TraceID, "request.invoked", "command.prepared", "command.confirmed", "command.claimed", "command.succeeded")
		expectMentions(t, steps[0].Details, r.RequestID, r.CommandID, `"client":"kiosk"`, "userRef", "ward-7")
		expectMentions(t, steps[1].Details, r.RequestID)
		expectMentions(t, steps[2].Details, `"channel":"mcp"`)
		expectSilentOn(t, asText(t, steps), "private-slot", "patient-1")
	}

	r := host.call(contracts.CapabilityInvoke, `{"capabilityCode":"find"}`).expect(t, "", "", `"result":{"ok":true}`)
	expectMentions(t, s.expectSteps(t, r.TraceID, "tool.called")[0].Details, r.RequestID)
	if len(host.questions()) != 2 {
		t.Errorf("the user was asked %q, want one question for each write", host.questions())
	}
}
