package catalog_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/domain/catalog"
)

var respellings = map[string]string{
	"BOM":              "\uFEFF" + sample,
	"CRLF":             strings.ReplaceAll(sample, "\n", "\r\n"),
	"CR":               strings.ReplaceAll(sample, "\n", "\r"),
	"blank lines":      "\n" + strings.ReplaceAll(sample, "\n", "\n\n \t\n"),
	"trailing spaces":  strings.ReplaceAll(sample, "\n", "  \n"),
	"trailing tabs":    strings.ReplaceAll(sample, "\n", "\t\n"),
	"no last line end": strings.TrimSpace(sample),
	"comments":         "# 挂号\n" + strings.ReplaceAll(sample, "\n", " # a: [note]\tof mine\n"),
	"document marks":   "---\n" + sample + "...\n",
	"indented":         "  " + strings.ReplaceAll(sample, "\n", "\n  "),
	"tab after a key":  edit("risk: L2", "risk:\tL2"),
	"quotes":           edit("risk: L2", `'risk': "\u004c2"`),
	"folded text":      edit("Book an appointment", ">-\n      Book an\n      appointment"),
	"block list":       edit(" [turns, commands]", "\n    - turns\n    - commands"),
	"key order":        edit("tenant: mercy\n    risk: L2", "risk: L2\n    tenant: mercy"),
	"schema key order": edit("type: object\n      required: [slotId]", "required: [slotId]\n      type: object"),
	"section order":    "egress: {allow: [10.0.0.0/24]}\n" + edit("egress:\n  allow: [10.0.0.0/24]\n", ""),
	"alias":            strings.Replace(edit("tenant: mercy", "tenant: &t mercy"), "tenant: mercy", "tenant: *t", 1),
	"merge":            edit("risk: L2", "<<: [{risk: L2, name: other}, {risk: L0}]"),
}

func TestSpellingDoesNotChangeTheCatalog(t *testing.T) {
	want := parse(t, sample)
	var indented bytes.Buffer
	if err := json.Indent(&indented, want.Published, "", "\t"); err != nil {
		t.Fatal(err)
	}
	check := func(name, source string) {
		if got, err := catalog.Parse([]byte(source), env); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got.Digest != want.Digest {
			t.Errorf("%s: published as %s", name, got.Published)
		}
	}
	check("JSON", "\uFEFF"+indented.String())
	for name, source := range respellings {
		check(name, source)
	}
}

func TestASchemaKeepsItsValues(t *testing.T) {
	c := parse(t, edit("{type: string}", `{enum: [no, True, ~, 1e3, 18446744073709551617, 2030-01-02, "08:00", "\\u\u6302", "${X}"]}`))
	want := `{"enum":["no",true,null,1e3,18446744073709551617,"2030-01-02","08:00","\\u挂","${X}"]}`
	if !strings.Contains(string(c.Published), want) {
		t.Errorf("no %s in %s", want, c.Published)
	}
}

// repeated writes the format once for each pair of neighbouring numbers.
func repeated(format string, times int) string {
	var text strings.Builder
	for i := range times {
		fmt.Fprintf(&text, format, i+1, i)
	}
	return text.String()
}

var faultyTexts = map[string]refusal{
	"empty":             {"", "line 1:", "is empty"},
	"only comments":     {"# tools:\n", "line 1:", "is empty"},
	"a list":            {"- a", "line 1:", "expected a mapping"},
	"UTF-16":            {"\xff\xfet\x00", "line 1:", "save the file as UTF-8"},
	"GBK":               {edit("Book an", "\xb9\xd2\xba\xc5"), "line 16:", "save the file as UTF-8"},
	"control character": {edit("Book an", "\x1b"), "line 16:", "control character"},
	"indented by tab":   {edit("    risk: L2", "\trisk: L2"), "line 15:", "indented with a tab"},
	"indented wrongly":  {edit("    risk: L2", "   risk: L2"), "line 15:", "check the indentation"},
	"tab between words": {edit("Book an", "Book\tan"), "line 16:", "holds a tab"},
	"Markdown fence":    {"```yaml\n" + sample + "```\n", "line 1:", "Markdown fence"},
	"comment in JSON":   {"// mine\n{\n  \"tools\": []\n}", "line 1:", "comment starts with #"},
	"no-break space":    {edit("id: kiosk", "id:\u00a0kiosk"), "line 2:", "no-break"},
	"full-width colon":  {edit("id: kiosk", "id：kiosk"), "line 2:", "full-width colon"},
	"bare expression":   {edit(`'"Book " + args.slotId + " for " + subject'`, `"Book " + args.slotId`), "line 22:", "single quotes"},
	"bare variable":     {"clients: [{id: a, secret: ${A}}]", "line 1:", "quote text that holds ${NAME}"},
	"times in a list":   {edit("{type: string}", "{enum: [08:00, 09:00]}"), "line 21:", "a colon stands inside [ ]"},
	"Windows path":      {edit("Book an appointment", "\"See\n      C:\\users.txt\""), "line 17:", "lacks its hex digits"},
	"two documents":     {sample + "---\ntools: []\n", "line 35:", "second YAML document"},
	"directive":         {"%YAML 1.2\n---\n" + sample, "line 1:", "directives are not supported"},
	"merge of text":     {edit("risk: L2", "<<: L2"), "line 13:", "<< must be given a mapping"},
	"two merges":        {edit("risk: L2", "<<: {}\n    <<: {}"), "line 16:", "<< is given twice"},
	"JSON key twice":    {"{\"tools\": [],\n\"tools\": []}", "line 2:", "already given on line 1"},
}

func TestFaultyTextIsRefusedWithItsCause(t *testing.T) { checkRefusals(t, faultyTexts) }

func TestLimits(t *testing.T) {
	checkRefusals(t, map[string]refusal{
		"size":          {sample + strings.Repeat("#", catalog.MaxSize), "line 1:", "over 1 MiB"},
		"aliases":       {"a0: &a0 x\n" + repeated("a%d: &a%[1]d [*a%d, *a%[2]d]\n", 60), "line ", "once its aliases are expanded"},
		"deep aliases":  {"a0: &a0 x\n" + repeated("a%d: &a%[1]d [*a%d]\n", 70), "line 66:", "more than 64 levels"},
		"alias of self": {"a: &a [*a]", "line 1:", "names no anchor above it"},
		"deep YAML":     {"a: " + strings.Repeat("[", 20_000), "line 1:", "more than 64 levels"},
		"deep JSON":     {strings.Repeat("[", 65) + strings.Repeat("]", 65), "line 1:", "more than 64 levels"},
		"many keys":     {repeated("k%d: %d\n", 1001), "line 1001:", "1000 keys"},
	})
}
