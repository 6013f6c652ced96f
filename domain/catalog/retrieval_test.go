package catalog_test

import "testing"

func searching(keys string) string { return "tools: [{name: search, tenant: mercy, " + keys + "}]" }

func TestARetrievalToolNeedsNoInputAndSurvivesPublishing(t *testing.T) {
	for _, keys := range []string{"call: {retrieval: {}}", "call: {retrieval: }", "input: {}, call: {retrieval: {}}"} {
		search := tool(t, parse(t, string(parse(t, searching("risk: L0, "+keys)).Published)), "search")
		if search.Call.Retrieval.Passages != 5 || search.Input.Validate([]byte(`{"query":"a"}`)) != nil || search.Input.Validate([]byte(`{}`)) == nil {
			t.Errorf("%s gives %+v with the input %s", keys, search.Call.Retrieval, search.Input.JSON())
		}
	}
}

func TestAFaultyRetrievalToolIsRefused(t *testing.T) {
	const at = "line 1: tools[0].call.retrieval"
	checkRefusals(t, map[string]refusal{
		"a write":      {searching("risk: L2, call: {retrieval: {}}"), at + ":", "only reads"},
		"no query":     {searching("risk: L0, input: {type: object, properties: {q: {type: string}}}, call: {retrieval: {}}"), at + ":", "argument query"},
		"too many":     {searching("risk: L0, call: {retrieval: {passages: 21}}"), at + ".passages:", "1 to 20"},
		"two bindings": {searching("risk: L0, call: {http: {url: 'https://a.example'}, retrieval: {}}"), at + ":", "cannot go with http"},
	})
}
