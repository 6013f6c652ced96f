package catalog_test

import (
	"strings"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/domain/wording"
)

const agentSample = `tools:
  - {name: find, tenant: inn, risk: L0, input: {properties: {day: {type: string}}}, call: &call {http: {url: "https://inn.example"}}}
  - {name: hold, tenant: inn, risk: L1, call: *call, undo: {tool: free}}
  - {name: free, tenant: inn, risk: L1, call: *call}
  - {name: reserve, tenant: inn, risk: L2, call: *call}
providers:
  - name: main
    tenant: inn
    kind: openai
    url: https://models.example/v1/chat/completions
    apiKey: ${HIS_KEY}
    models: [small]
agents:
  - name: desk
    tenant: inn
    provider: main
    model: small
    tools: [find]
    timeZone: Asia/Shanghai
    language: zh
    wording: {zh: {held: "留好了{label}。", task.room: 订房}}
    tasks:
      - name: room
        search: find
        candidates: {items: result.rooms, id: item.id, label: item.name}
        loosen: [{drop: [day]}]
        hold: {tool: hold, arguments: "{}"}
        prepare: {tool: reserve, arguments: '{"id": hold.id}'}
        presentation: {view: '{"rows": candidates}', tool: find}
origins: ["HTTPS://Kiosk.example:443/", "http://localhost:3000"]
`

func editAgent(old, replacement string) string {
	if !strings.Contains(agentSample, old) {
		panic("the sample has no " + old)
	}
	return strings.Replace(agentSample, old, replacement, 1)
}

func TestAnAgentIsCompiledWithItsDefaults(t *testing.T) {
	t.Parallel()
	c := parse(t, agentSample)
	agent, ok := c.Agent("inn", "desk")
	if _, foreign := c.Agent("mercy", "desk"); !ok || foreign || len(c.Warnings) > 0 {
		t.Fatalf("found in its tenant: %v, in another: %v, warnings: %q", ok, foreign, c.Warnings)
	}
	if p := c.Providers()[0]; p.URL != "https://models.example/v1" || p.APIKey != variables["HIS_KEY"] || p.Timeouts.Gap != time.Minute {
		t.Errorf("the provider is %+v", p)
	}
	if room := agent.TaskSearchedBy("find"); room != agent.Task("room") || room.Candidates.Limit != 10 || room.Candidates.ExpiresIn != 10*time.Minute {
		t.Errorf("the task is %+v", room)
	}
	if own, other := agent.Voice("").Text(wording.Held), agent.Voice(wording.English).Text(wording.Held); own != "留好了{label}。" || other != "{label} is held for you." {
		t.Errorf("it says %q and %q", own, other)
	}
	for origin, want := range map[string]bool{
		"https://kiosk.example": true, "http://localhost:3000": true, "http://kiosk.example": false, "http://localhost": false, "https://kiosk.example.org": false, "null": false, "": false,
	} {
		if c.AllowsOrigin(origin) != want {
			t.Errorf("%q allowed: %v", origin, !want)
		}
	}
}

func TestAFaultyProviderAgentOrOriginIsRefusedWithItsLine(t *testing.T) {
	t.Parallel()
	checkRefusals(t, map[string]refusal{
		"unknown kind":         {editAgent("openai", "other"), "line 9: providers[0].kind:", "openai"},
		"URL with a query":     {editAgent("/v1/chat/completions", "/v1?key=${HIS_KEY}"), "line 10: providers[0].url:", "no user name or query"},
		"key in clear":         {editAgent("${HIS_KEY}", "PRIVATE-key"), "line 11: providers[0].apiKey:", "${"},
		"key with a line end":  {editAgent("${HIS_KEY}", "${WITH_NEWLINE}"), "line 11: providers[0].apiKey:", "line end"},
		"app for openai":       {editAgent("models: [small]", "appId: a"), "line 12: providers[0].appId:", "only for fastgpt"},
		"provider twice":       {editAgent("agents:", "  - {name: main, tenant: inn, kind: fastgpt, url: \"https://a.example\"}\nagents:"), "line 13: providers[1].name:", "already"},
		"another's provider":   {editAgent("    tenant: inn", "    tenant: mercy"), "line 16: agents[0].provider:", "has no provider"},
		"unlisted model":       {editAgent("model: small", "model: large"), "line 17: agents[0].model:", "one of the models"},
		"an L1 for the model":  {editAgent("[find]", "[find, hold]"), "line 18: agents[0].tools[1]:", "may only read"},
		"an L2 for the model":  {editAgent("[find]", "[reserve]"), "line 18: agents[0].tools[0]:", "may only read"},
		"unknown zone":         {editAgent("Asia/Shanghai", "Asia/Nowhere"), "line 19: agents[0].timeZone:", "not a time zone"},
		"the node's zone":      {editAgent("Asia/Shanghai", "Local"), "line 19: agents[0].timeZone:", "not a time zone"},
		"unknown language":     {editAgent("language: zh", "language: fr"), "line 20: agents[0].language:", "en"},
		"unknown phrase":       {editAgent("held:", "kept:"), "line 21: agents[0].wording.zh.kept:", "not a phrase"},
		"lost placeholder":     {editAgent("{label}", ""), "line 21: agents[0].wording.zh.held:", "{label}"},
		"agent twice":          {editAgent("origins:", "  - {name: desk, tenant: inn, provider: main, model: small}\norigins:"), "line 30: agents[1].name:", "already"},
		"origin with a path":   {editAgent(":3000", ":3000/app"), "line 30: origins[1]:", "not an origin"},
		"origin with wildcard": {editAgent("localhost", "*.example"), "line 30: origins[1]:", "not an origin"},
		"origin without host":  {editAgent("http://localhost:3000", "null"), "line 30: origins[1]:", "not an origin"},
	})
}

func TestAFaultyTaskIsRefusedWithItsLine(t *testing.T) {
	t.Parallel()
	const at = ": agents[0].tasks[0]."
	another := func(name string) string {
		return editAgent("origins:", "      - {name: "+name+", search: find, candidates: {items: result, id: item, label: item}, prepare: {tool: reserve, arguments: '{}'}}\norigins:")
	}
	checkRefusals(t, map[string]refusal{
		"search is not the agent's": {editAgent("search: find", "search: hold"), "line 24" + at + "search:", "not among"},
		"label reads the person":    {editAgent("item.name", "attributes.name"), "line 25" + at + "candidates.label:", "attributes"},
		"no candidates allowed":     {editAgent("item.name", "item.name, limit: 0"), "line 25" + at + "candidates.limit:", "1 to 50"},
		"unknown criterion":         {editAgent("[day]", "[date]"), "line 26" + at + "loosen[0].drop[0]:", "not an argument"},
		"idle loosening":            {editAgent("drop: [day]", "when: 'true'"), "line 26" + at + "loosen[0]:", "changes nothing"},
		"too many loosenings":       {editAgent("[{drop", "["+strings.Repeat("{drop: [day]}, ", 8)+"{drop"), "line 26" + at + "loosen:", "more than 8"},
		"hold is an L2":             {editAgent("{tool: hold", "{tool: reserve"), "line 27" + at + "hold.tool:", "reversible"},
		"final write is an L1":      {editAgent("{tool: reserve", "{tool: hold"), "line 28" + at + "prepare.tool:", "confirms"},
		"no hold to read":           {editAgent(`hold: {tool: hold, arguments: "{}"}`, ""), "line 28" + at + "prepare.arguments:", "hold"},
		"presentation writes":       {editAgent("tool: find", "tool: hold"), "line 29" + at + "presentation.tool:", "changes nothing"},
		"task twice":                {another("room"), "line 30: agents[0].tasks[1].name:", "already"},
		"one search for two tasks":  {another("suite"), "line 30: agents[0].tasks[1].search:", "its own tool"},
	})
}

func TestAnAgentThatWouldDisappointGetsAWarning(t *testing.T) {
	t.Parallel()
	for want, source := range map[string]string{
		"has no L1 undo":         editAgent(", undo: {tool: free}", ""),
		"add it to egress.allow": editAgent("models.example", "127.0.0.1"),
		"add appId":              editAgent("openai\n    url: https://models.example/v1", "fastgpt\n    url: https://models.example/v2"),
	} {
		if got := parse(t, source).Warnings; len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
