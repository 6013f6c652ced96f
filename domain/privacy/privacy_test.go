package privacy_test

import (
	"encoding/json"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign-engine/countersign/domain/privacy"
)

var label = regexp.MustCompile(`«(\w+):([^»]*)»`)

type labelled struct {
	text, want string
	found      privacy.Findings
}

func cases(tb testing.TB, file string) (all []labelled) {
	tb.Helper()
	source, err := os.ReadFile("testdata/" + file)
	if err != nil {
		tb.Fatal(err)
	}
	for line := range strings.Lines(strings.ReplaceAll(string(source), "<ZW>", "\u200b")) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		c := labelled{label.ReplaceAllString(line, "$2"), label.ReplaceAllString(line, "[$1]"), privacy.Findings{}}
		for _, match := range label.FindAllStringSubmatch(line, -1) {
			c.found[privacy.Class(match[1])]++
		}
		all = append(all, c)
	}
	return all
}

func TestGATE04_IdentifiersAreMaskedAsTypedAndNothingElse(t *testing.T) {
	for _, file := range []string{"tuned.txt", "unseen.txt"} {
		for _, c := range cases(t, file) {
			if got, found := (privacy.Policy{}).Mask(c.text); got != c.want || !maps.Equal(found, c.found) {
				t.Errorf("%s: %s\n got %s %v\nwant %s", file, c.text, got, found, c.want)
			}
		}
	}
}

func TestMaskedNumbersAndNamesLeaveValidJSON(t *testing.T) {
	got, _ := privacy.Policy{}.Mask(`{"a": 13812345678, "pin":1234, "13812345678":[true], "13912345678":null, "big":12345678901234567890123}`)
	want := `{"a": "[phone]", "pin":"[credential]", "[phone]":[true], "[phone]#2":null, "big":12345678901234567890123}`
	if got != want || !jsontext.Value(got).IsValid() {
		t.Errorf("got %s", got)
	}
}

var tenants = privacy.Policy{
	Actions: map[privacy.Class]privacy.Action{privacy.Bankcard: privacy.Block, privacy.Email: privacy.Allow, "desk": privacy.Allow},
	Patterns: []privacy.Pattern{
		{Class: "record", Match: regexp.MustCompile(`MRN-?\d{6}|record`)},
		{Class: "desk", Match: regexp.MustCompile(`010-12345678`)},
	},
}

func TestAPolicyMasksBlocksAndAllows(t *testing.T) {
	for _, c := range []struct {
		text, want string
		blocked    []privacy.Class
	}{
		{"病历ＭＲＮ－１２３４５６ a@example.com", "病历[record] a@example.com", nil},
		{"010-12345678 or 010-87654321", "010-12345678 or [phone]", nil},
		{"13812345678@qq.com, 13812345678", "[phone]@qq.com, [phone]", nil},
		{"password: 4111111111111111!", "password: [bankcard]", []privacy.Class{privacy.Bankcard}},
	} {
		if got, found := tenants.Mask(c.text); got != c.want || !slices.Equal(tenants.Blocked(found), c.blocked) {
			t.Errorf("%s: got %s, with %v blocked", c.text, got, tenants.Blocked(found))
		}
	}
}

func FuzzMask(f *testing.F) {
	for _, c := range cases(f, "tuned.txt") {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, policy := range []privacy.Policy{{}, tenants} {
			once, found := policy.Mask(text)
			if (once == text) != (len(found) == 0) {
				t.Fatalf("%q became %q, with the findings %v", text, once, found)
			}
			if twice, _ := policy.Mask(once); twice != once {
				t.Fatalf("%q became %q, and then %q", text, once, twice)
			}
			if value, _ := policy.MaskJSON([]byte(text)); json.Valid([]byte(text)) && !json.Valid(value) {
				t.Fatalf("%q became %q, which is not JSON", text, value)
			}
		}
	})
}

func BenchmarkMask(b *testing.B) {
	const slot = `{"slotId":"cardio-20270104-0900","doctor":"Wang","start":"2027-01-04T09:00:00+08:00","fee":50.5},`
	for name, piece := range map[string]string{
		"english": "I would like to see a heart doctor on 2027-01-04 at 9:30, if there is a free slot for about 50 yuan. ",
		"chinese": "我想挂下周一上午九点半的心内科专家号，最近三天一直胸闷，请问王医生还有没有号？",
		"json":    slot, "phones": "call 138 1234 5678, ", "digits": "1 ", "cues": "token=", "keys": "sk-", "signs": "a@", "brackets": "[",
	} {
		for size, bytes := range map[string]int{"32KB": 32 << 10, "320KB": 320 << 10} {
			text := strings.Repeat(piece, bytes/len(piece))
			if piece == slot {
				text = "[" + text + "0]"
			}
			b.Run(name+"/"+size, func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				b.ReportAllocs()
				for b.Loop() {
					privacy.Policy{}.Mask(text)
				}
			})
		}
	}
}
