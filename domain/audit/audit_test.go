package audit_test

import (
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/domain/audit"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
)

func TestPeopleAndDetailsAreOnlyInTheContent(t *testing.T) {
	person := identity.Person{User: "PRIVATE", Subject: "PRIVATE"}
	refusal := audit.Refusal{Person: person, Tool: "PRIVATE", Detail: "PRIVATE"}
	for name, c := range map[string]struct {
		event  event.Event
		sealed int
	}{
		"request.refused":     {&audit.Refused{Content: refusal}, 4},
		"security.denied":     {&audit.Refused{Content: refusal, Security: true}, 4},
		"security.revealed":   {&audit.Revealed{Content: person}, 2},
		"security.trespassed": {&audit.Trespassed{}, 0},
		"access.revoked":      {&identity.Revoked{Content: person}, 2},
	} {
		meta, content, err := event.Encode(c.event)
		if err != nil || c.event.Name().Type != name || strings.Contains(string(meta), "PRIVATE") || strings.Count(string(content), "PRIVATE") != c.sealed {
			t.Errorf("%s is stored as %s: %s and %s, %v", name, c.event.Name().Type, meta, content, err)
		}
	}
}
