package toolcall_test

import (
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

var (
	commandID = uuid.MustParse("0194f1c2-0000-7000-8000-000000000001")
	stamp     = toolcall.Stamp{Now: time.Date(2027, 1, 5, 1, 30, 0, 250e6, time.UTC), Nonce: "n0nce"}
	variables = map[string]string{"KEY": "PRIVATE/key+1&", "HIS": "https://his.example"}
)

// mapped returns a request to the write book. The entry ends the tool's own, and may go on to other sections.
func mapped(t testing.TB, entry, arguments string) toolcall.Request {
	t.Helper()
	source := "tools:\n  - name: book\n    tenant: mercy\n    risk: L2\n    input: {type: object, additionalProperties: true}\n    " + entry
	parsed, err := catalog.Parse([]byte(source), func(name string) (string, bool) { return variables[name], true })
	if err != nil {
		t.Fatal(err)
	}
	principal := &identity.Principal{
		Tenant: "mercy", Person: identity.Person{User: "parent", Subject: "child"}, Attributes: []byte(`{"hisId":"H7"}`),
	}
	return toolcall.Request{Tool: parsed.Tools()[0], Catalog: parsed, Principal: principal, Arguments: []byte(arguments), Command: commandID}
}

func build(t testing.TB, request toolcall.Request, stamp toolcall.Stamp) (*toolcall.Draft, toolcall.Message) {
	t.Helper()
	draft, err := request.Draft(toolcall.Write)
	if err != nil {
		t.Fatal(err)
	}
	message, err := draft.Message(stamp)
	if err != nil {
		t.Fatal(err)
	}
	return draft, message
}
