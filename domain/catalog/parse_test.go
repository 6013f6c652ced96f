package catalog_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/domain/catalog"
)

func TestParseReadsEveryKey(t *testing.T) {
	c := parse(t, sample)
	if len(c.Clients()) != 1 || len(c.Tools()) != 2 || len(c.Warnings) > 0 {
		t.Fatalf("got %d clients, %d tools and the warnings %v", len(c.Clients()), len(c.Tools()), c.Warnings)
	}
	kiosk, ok := c.Client("mercy", "kiosk")
	if !ok || !slices.Equal(kiosk.Scopes, []catalog.Scope{catalog.ScopeTurns, catalog.ScopeCommands}) || !kiosk.Granted("book") || kiosk.Granted("Book") {
		t.Errorf("kiosk = %+v", kiosk)
	}
	book := tool(t, c, "book")
	if book.Risk != catalog.L2 || book.Description != "Book an appointment" || book.Concurrency != 8 ||
		book.ConfirmWithin != 10*time.Minute || book.StartWithin != 30*time.Second ||
		book.Call.HTTP.URL != "http://10.0.0.5/bookings" || book.Call.Timeout != 3*time.Second {
		t.Errorf("book = %+v", book)
	}
	if s := book.Status; s.HTTP.URL != "http://10.0.0.5/bookings/{commandId}" || s.Every != time.Second || s.AbsentAfter != 2*time.Minute {
		t.Errorf("status = %+v", s)
	}
	if book.Input.Validate([]byte(`{"slotId":"s"}`)) != nil || book.Input.Validate([]byte(`{"slotId":"s","x":1}`)) == nil {
		t.Errorf("input = %s", book.Input.JSON())
	}
}

func TestDefaults(t *testing.T) {
	book := tool(t, parse(t, `tools: [{name: book, tenant: mercy, risk: L1,
  call: {http: {url: "https://his.example"}}, status: {http: {url: "https://his.example/{commandId}"}}}]`), "book")
	if book.ConfirmWithin != 5*time.Minute || book.StartWithin != time.Minute || book.Concurrency != 2048 || book.Call.Timeout != 10*time.Second {
		t.Errorf("book = %+v", book)
	}
	if s := book.Status; s.Every != 5*time.Second || s.AbsentAfter != 0 || s.Timeout != 10*time.Second {
		t.Errorf("status = %+v", s)
	}
	if book.Input.Validate([]byte(`{}`)) != nil || book.Input.Validate([]byte(`{"x":1}`)) == nil {
		t.Errorf("input = %s", book.Input.JSON())
	}
}

func TestNamesBelongToATenant(t *testing.T) {
	c := parse(t, `tools:
  - &book {name: book, tenant: mercy, risk: L2, call: {http: {url: "https://his.example"}}}
  - {risk: L1, <<: *book, tenant: 007}`)
	other, ok := c.Tool("007", "book")
	if _, foreign := c.Tool("grace", "book"); foreign || !ok || other.Risk != catalog.L1 || tool(t, c, "book").Risk != catalog.L2 {
		t.Errorf("got %s", c.Published)
	}
}

func TestVariablesAreExpandedOnce(t *testing.T) {
	for written, want := range map[string]string{"a ${NESTED}${EMPTY}": "a ${HIS_KEY}", "$${HIS_KEY} costs $5": "${HIS_KEY} costs $5"} {
		if got := tool(t, parse(t, edit("Book an appointment", written)), "book").Description; got != want {
			t.Errorf("%s became %s, want %s", written, got, want)
		}
	}
}

func withClient(client string) string { return edit("\ntools:", "\n  - "+client+"\ntools:") }

func withURL(url string) string { return edit("http://10.0.0.5/bookings", url) }

const urlFault = "line 27: tools[1].call.http.url:"

var faultyEntries = map[string]refusal{
	"unknown section":      {edit("egress:", "network:"), "line 32: network:", "unknown key; the keys here are clients, tools"},
	"unknown key":          {edit("every:", "retries:"), "line 30: tools[1].status.retries:", "unknown key"},
	"key in snake case":    {edit("confirmWithin", "confirm_within"), "line 23: tools[1].confirm_within:", "did you mean confirmWithin?"},
	"key in capitals":      {edit("risk: L2", "Risk: L2"), "line 15: tools[1].Risk:", "did you mean risk?"},
	"repeated key":         {edit("concurrency: 8", "risk: L0"), "line 25:", "risk is already given on line 15"},
	"missing key":          {edit("    risk: L2\n", ""), "line 13: tools[1].risk:", "is required"},
	"empty value":          {edit("risk: L2", "risk:"), "line 15: tools[1].risk:", "is empty"},
	"text for a list":      {edit("[turns, commands]", "turns"), "line 5: clients[0].scopes:", "must be a list"},
	"list for text":        {edit("risk: L2", "risk: [L2]"), "line 15: tools[1].risk:", "must be text"},
	"another risk":         {edit("L2", "L3"), "line 15: tools[1].risk:", `"L3" is not a risk`},
	"risk in lower case":   {edit("L2", "l2"), "line 15: tools[1].risk:", `"l2" is not a risk; use L0`},
	"a read that confirms": {edit("L2", "L0"), "line 22: tools[1].summary:", "only for writes"},
	"repeated tool":        {edit("name: book", "name: find_slots"), "line 13: tools[1].name:", "already the name of tools[0]"},
	"repeated client":      {withClient("{id: kiosk, tenant: mercy, secret: PRIVATE}"), "line 7: clients[1].id:", "already the id of clients[0]"},
	"shared secret":        {withClient("{id: b, tenant: grace, secret: PRIVATE-kiosk-secret}"), "line 7: clients[1].secret:", "also the secret of clients[0]"},
	"foreign grant":        {withClient("{id: b, tenant: grace, secret: PRIVATE, tools: [book]}"), "line 7: clients[1].tools[0]:", `no tool "book"`},
	"repeated grant":       {edit("[find_slots,", "[book,"), "line 6: clients[0].tools[1]:", "listed twice"},
	"scope in capitals":    {edit("commands]", "Commands]"), "line 5: clients[0].scopes[1]:", "is not a scope; use turns, commands"},
	"repeated scope":       {edit("commands]", "turns]"), "line 5: clients[0].scopes[1]:", "listed twice"},
	"id with a space":      {edit("id: kiosk", "id: lobby kiosk"), "line 2: clients[0].id:", "not a valid name"},
	"name of dots":         {edit("name: book", `name: ".."`), "line 13: tools[1].name:", "not a valid name"},
	"missing variable":     {edit("HIS_KEY", "HIS_TOKEN"), "line 12: tools[0].call.http.url:", "HIS_TOKEN is not set"},
	"variable's default":   {edit("HIS_KEY", "HIS_KEY:-PRIVATE"), "line 12: tools[0].call.http.url:", "with no default"},
	"secret as a duration": {edit("10m", "${HIS_KEY}"), "line 23: tools[1].confirmWithin:", `"${HIS_KEY}" is not a duration`},
	"duration of no unit":  {edit("10m", "10"), "line 23: tools[1].confirmWithin:", "not a duration"},
	"no time at all":       {edit("2m", "0s"), "line 31: tools[1].status.absentAfter:", "at least 1ms"},
	"long wait":            {edit("30s", "721h"), "line 24: tools[1].startWithin:", "at most 720h;"},
	"long timeout":         {edit("3s", "301s"), "line 27: tools[1].call.http.timeout:", "at most 5m;"},
	"no concurrency":       {edit(": 8", ": 0"), "line 25: tools[1].concurrency:", "from 1 to 65536"},
	"octal concurrency":    {edit(": 8", ": 010"), "line 25: tools[1].concurrency:", "whole number"},
	"schema keyword":       {edit("{type: string}", "{typ: string}"), "line 21: tools[1].input.properties.slotId.typ:", "unknown"},
	"schema list item":     {edit("[slotId]", "\n        - slotId\n        - 1"), "line 21: tools[1].input.required[1]:", "must be of type string"},
	"schema in hex":        {edit("{type: string}", "{maximum: 0x10}"), "line 21: tools[1].input.properties.slotId.maximum:", "plain decimal"},
	"CEL syntax":           {edit("+ subject", "+"), "line 22: tools[1].summary:", "Syntax error"},
	"CEL variable":         {edit("+ subject", "+ patient"), "line 22: tools[1].summary:", "undeclared reference to 'patient'"},
	"CEL field":            {edit("args.slotId", "args.slot"), "line 22: tools[1].summary:", `no property "slot"; it has slotId`},
	"CEL type":             {edit("{type: string}", "{type: integer}"), "line 22: tools[1].summary:", "convert with string()"},
	"URL of no scheme":     {withURL("his.example/PRIVATE"), urlFault, "http or https"},
	"URL with a password":  {withURL("https://a:PRIVATE@his.example"), urlFault, "user name or password"},
	"URL with a line end":  {withURL("https://his.example/${WITH_NEWLINE}"), urlFault, "line end"},
	"URL with a fragment":  {withURL("https://his.example/#PRIVATE"), urlFault, "holds a #"},
	"URL with no port":     {withURL("https://his.example:65536"), urlFault, "port from 1"},
	"command in the host":  {withURL("https://{commandId}.example"), urlFault, "in its path or query"},
	"another placeholder":  {withURL("https://his.example/{commandID}"), urlFault, "undeclared reference to 'commandID'"},
	"a read's command":     {edit("slots?", "{commandId}?"), "line 12: tools[0].call.http.url:", "has no command"},
	"status of no command": {edit("/{commandId}", ""), "line 29: tools[1].status.http.url:", "which command"},
}

func TestAFaultyEntryIsRefusedWithItsLine(t *testing.T) { checkRefusals(t, faultyEntries) }

func TestLinesAreCountedAsAnEditorCountsThem(t *testing.T) {
	faulty := edit("L2", "L3")
	checkRefusals(t, map[string]refusal{
		"BOM and CRLF":  {"\uFEFF" + strings.ReplaceAll(faulty, "\n", "\r\n"), "line 15:", "not a risk"},
		"blank lines":   {"\n# note\n" + strings.ReplaceAll(faulty, "\n", "\n\n"), "line 31:", "not a risk"},
		"block of text": {edit("Book an appointment", "|\n      a\n\n      b\n    extra: 1"), "line 20:", "unknown key"},
		"JSON":          {"{\n\t\"tools\": [\n\t\t{\"nam\": 1}\n\t]\n}", "line 3: tools[0].nam:", "unknown key"},
	})
}
