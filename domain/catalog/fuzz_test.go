package catalog_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/domain/catalog"
)

// FuzzParse holds that a text is either refused on one line, or published in a form that every node reads alike.
func FuzzParse(f *testing.F) {
	for _, source := range respellings {
		f.Add(source)
	}
	for _, cases := range []map[string]refusal{faultyEntries, faultyTexts, faultyMappings} {
		for _, c := range cases {
			f.Add(c.source)
		}
	}
	f.Add(edit("risk: L0", "risk: L0\n    input: {}"))
	f.Add(withCredential(`login: {http: {url: "https://his.example/{secrets.key}"}, token: response.body, headers: {}}` + declaredKey))
	f.Add(withHTTP("body: null"))
	f.Fuzz(func(t *testing.T, source string) {
		first, err := catalog.Parse([]byte(source), env)
		if err != nil {
			if fault, ok := errors.AsType[*catalog.Error](err); !ok || fault.Line < 1 || strings.Contains(err.Error(), "\n") {
				t.Fatalf("refused with %#v", err)
			}
			return
		}
		if !strings.Contains(source, "PRIVATE") && bytes.Contains(first.Published, []byte("PRIVATE")) {
			t.Fatalf("a variable's value is in %s", first.Published)
		}
		second := parse(t, string(first.Published))
		if second.Digest != first.Digest {
			t.Fatalf("published %s, then %s", first.Published, second.Published)
		}
		for i, was := range first.Tools() {
			if is := second.Tools()[i]; is.Digest != was.Digest || !bytes.Equal(is.Input.JSON(), was.Input.JSON()) {
				t.Fatalf("%s changed in publishing: %s, then %s", was.Name, was.Input.JSON(), is.Input.JSON())
			}
		}
	})
}
