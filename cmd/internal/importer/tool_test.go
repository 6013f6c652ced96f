package importer

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/domain/catalog"
)

var anyServer = Server{URL: "https://his.example/mcp", Tenant: "mercy", Env: func(string) (string, bool) { return "", false }}

func FuzzAnyTextIsDraftedAsText(f *testing.F) {
	for _, seed := range []string{"a", "...", "---\n", "${A}$${", "\x00\x7f\u0085\u2028\uFEFF", `\u12 \`, "a\r\nb\t", "~", "0x1F", "$ref", strings.Repeat("长", 70)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.TrimSpace(text) == "" || len(text) > 250 || text != strings.ToValidUTF8(text, "") {
			return
		}
		quoted, _ := json.Marshal(text)
		d := newDrafter(anyServer)
		d.add(0, fmt.Appendf(nil, `{"name":%s,"description":%[1]s,"inputSchema":{"properties":{%[1]s:{"enum":[%[1]s,{%[1]s:1e3}]}}}}`, quoted))
		parsed, err := anyServer.parse(d.text.String())
		if err != nil || len(parsed.Tools()) != 1 {
			t.Fatalf("%v, %q in\n%s", err, d.notes, &d.text)
		}
		if tool := parsed.Tools()[0]; tool.Risk != catalog.L2 || tool.Description != text || tool.Call.MCP.Tool != text {
			t.Errorf("it was drafted as\n%s", &d.text)
		}
	})
}

func TestWhatCannotBeDraftedIsNamed(t *testing.T) {
	d := newDrafter(anyServer)
	for i, listed := range []string{
		`{"name":"a","inputSchema":{}}`, `{"name":"a","inputSchema":{}}`, `{"name":7}`, `{"name":"b"}`, `{"name":"c","inputSchema":{"type":"array"}}`,
		`{"name":"挂号","inputSchema":{}}`, `{"name":"缴费","inputSchema":{}}`,
	} {
		d.add(i, []byte(listed))
	}
	for i, want := range []string{"lists that name twice", "number 3 is left out", "inputSchema: is missing", "must be object", "as tool", "as tool_2"} {
		if len(d.notes) <= i || !strings.Contains(d.notes[i], want) {
			t.Errorf("note %d of %q lacks %q", i, d.notes, want)
		}
	}
}

func BenchmarkDraftATool(b *testing.B) {
	d := newDrafter(anyServer)
	for i := 0; b.Loop(); i++ {
		d.text.Reset()
		d.add(i, fmt.Appendf(nil, `{"name":"t%d","inputSchema":{"properties":{"id":{"type":"integer","format":"int64"}}}}`, i))
	}
}
