package catalog_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/domain/catalog"
)

func withExclusive(section string) string { return edit("concurrency: 8", "exclusive: "+section) }

func TestAKeyGivesEachItemAsJSON(t *testing.T) {
	for name, c := range map[string]struct{ key, args, want string }{
		"every input":       {`[subject, user, args.a, attributes.hisId]`, `{"a":"s-1"}`, `"child" "parent" "s-1" 7`},
		"numbers by value":  {`[args.a, args.b, args.c]`, `{"a":1.0,"b":1.50,"c":9007199254740993}`, `1 1.5 9007199254740993`},
		"text is no number": {`[args.a]`, `{"a":"1"}`, `"1"`},
		"a whole object":    {`[args]`, `{"a":[1e0],"b":null}`, `{"a":[1],"b":null}`},
		"a missing field":   {`[subject, args.a]`, `{}`, ``},
	} {
		key := writeWith(t, "exclusive: {key: "+c.key+"}").Exclusive.Key
		parts, err := key.Parts(catalog.Inputs{Arguments: []byte(c.args), Attributes: []byte(`{"hisId":7}`), User: "parent", Subject: "child"})
		if got := strings.Join(parts, " "); got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%s: got %s, %v; want %s", name, got, err, c.want)
		}
	}
}

func TestAfterSuccessNeedsNoKey(t *testing.T) {
	if x := tool(t, parse(t, withExclusive("{afterSuccess: 24h}")), "book").Exclusive; x.Key != nil || x.AfterSuccess != 24*time.Hour {
		t.Errorf("got %+v", x)
	}
}

func TestAFaultyExclusiveIsRefusedWithItsLine(t *testing.T) {
	const at = "line 25: tools[1].exclusive"
	checkRefusals(t, map[string]refusal{
		"no items":         {withExclusive("{key: []}"), at + ".key:", "is empty"},
		"not a list":       {withExclusive("{key: subject}"), at + ".key:", "must be a list"},
		"unknown argument": {withExclusive("{key: [subject, args.slot]}"), at + ".key[1]:", "slot"},
		"the command's id": {withExclusive("{key: [commandId]}"), at + ".key[0]:", "commandId"},
		"no unit":          {withExclusive("{afterSuccess: 24}"), at + ".afterSuccess:", "not a duration"},
		"too long":         {withExclusive("{afterSuccess: 9000h}"), at + ".afterSuccess:", "at most"},
		"on a read":        {edit("risk: L0", "risk: L0\n    exclusive: {afterSuccess: 1h}"), "line 11: tools[0].exclusive:", "only for writes"},
	})
}

func TestAToolRecallsEachKeyThatItNoLongerHas(t *testing.T) {
	bySlot, byUser := withExclusive("{key: [args.slotId]}"), withExclusive("{key: [user]}")
	for name, c := range map[string]struct{ versions, retired []string }{
		"unchanged":          {[]string{bySlot, withExclusive("{key: [args.slotId], afterSuccess: 1h}")}, nil},
		"added":              {[]string{sample, bySlot}, nil},
		"edited":             {[]string{bySlot, byUser}, []string{`"s-1"`}},
		"removed":            {[]string{bySlot, byUser, sample}, []string{`"s-1"`, `"parent"`}},
		"back and forth":     {[]string{bySlot, byUser, bySlot, byUser, bySlot}, []string{`"parent"`}},
		"the tool came back": {[]string{bySlot, "tools: []", sample}, []string{`"s-1"`}},
		"its input changed":  {[]string{bySlot, strings.ReplaceAll(sample, "slotId", "slot")}, []string{`"s-1"`}},
		"another tenant's":   {[]string{strings.ReplaceAll(bySlot, "mercy", "grace"), sample}, nil},
	} {
		var (
			history catalog.KeyHistory
			last    *catalog.Catalog
			retired []string
		)
		for _, source := range c.versions {
			last = parse(t, source)
			if history = history.With(last); last.Recall(history) != nil {
				t.Fatalf("%s: %v cannot be recalled", name, history)
			}
		}
		for _, key := range tool(t, last, "book").Exclusive.Retired {
			parts, _ := key.Parts(catalog.Inputs{Arguments: []byte(`{"slotId":"s-1"}`), User: "parent"})
			retired = append(retired, parts...)
		}
		if !slices.Equal(retired, c.retired) {
			t.Errorf("%s: the retired keys give %v, want %v", name, retired, c.retired)
		}
	}
}
