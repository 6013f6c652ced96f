package catalog_test

import (
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/domain/catalog"
)

// withUndo also declares, after book, a tool that can undo it and another tenant's that cannot.
func withUndo(section string) string {
	return strings.Replace(edit("concurrency: 8", "undo: "+section), "egress:", `  - {name: cancel, tenant: mercy, risk: L1, input: {properties: {id: {}, by: {}}}, call: &call {http: {url: "https://his.example"}}}
  - {name: foreign, tenant: grace, risk: L1, call: *call}
egress:`, 1)
}

func TestAnUndoTakesItsArgumentsFromTheOriginal(t *testing.T) {
	original := catalog.Inputs{Arguments: []byte(`{"slotId":"s-1"}`), Attributes: []byte(`{"hisId":7}`), User: "parent", Subject: "child", CommandID: "c-1"}
	for name, c := range map[string]struct{ arguments, result, want string }{
		"by default":            {``, `{"room":4,"id":9007199254740993}`, `{"id":9007199254740993}`},
		"by default, no result": {``, ``, ``},
		"by default, from text": {``, `"b-1"`, ``},
		"from the result":       {`{"id": result.data[0]}`, `{"data":[9007199254740993]}`, `{"id":9007199254740993}`},
		"from every input":      {`{"id": commandId, "by": [user, subject, args.slotId, attributes.hisId]}`, ``, `{"by":["parent","child","s-1",7],"id":"c-1"}`},
		"a missing field":       {`{"id": result.id}`, `{}`, ``},
		"never rounded":         {`{"id": result.id}`, `{"id":18446744073709551617}`, ``},
		"not an object":         {`result`, `[1]`, ``},
	} {
		section, result := "{tool: cancel}", []byte(nil)
		if c.arguments != "" {
			section = "{tool: cancel, arguments: '" + c.arguments + "'}"
		}
		if c.result != "" {
			result = []byte(c.result)
		}
		undo := tool(t, parse(t, withUndo(section)), "book").Undo
		if got, err := undo.Arguments(original, result); undo.Tool.Name != "cancel" || string(got) != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%s: got %s, %v; want %s", name, got, err, c.want)
		}
	}
}

func TestAFaultyUndoIsRefusedWithItsLine(t *testing.T) {
	const at = "line 25: tools[1].undo"
	checkRefusals(t, map[string]refusal{
		"no tool":          {withUndo("{}"), at + ".tool:", "is required"},
		"unknown tool":     {withUndo("{tool: nothing}"), at + ".tool:", "has no tool"},
		"another tenant's": {withUndo("{tool: foreign}"), at + ".tool:", "has no tool"},
		"a read":           {withUndo("{tool: find_slots}"), at + ".tool:", "only reads"},
		"not an object":    {withUndo("{tool: cancel, arguments: subject}"), at + ".arguments:", "must give"},
		"unknown argument": {withUndo(`{tool: cancel, arguments: '{"id": args.slot}'}`), at + ".arguments:", "slot"},
	})
}

func TestAnUndoThatIsNotGrantedGetsAWarning(t *testing.T) {
	source := withUndo("{tool: cancel}")
	if got := parse(t, source).Warnings; len(got) != 1 || !strings.Contains(got[0], "grant cancel too") {
		t.Errorf("warnings = %q", got)
	}
	if got := parse(t, strings.Replace(source, "book]", "book, cancel]", 1)).Warnings; len(got) > 0 {
		t.Errorf("warnings = %q", got)
	}
}
