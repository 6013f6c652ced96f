package catalog_test

import (
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/domain/catalog"
)

func reference(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile("../../docs/reference/catalog.md")
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

func TestTheReferencesExamplesWorkAsItSays(t *testing.T) {
	page := reference(t)
	unseen := map[string]string{"book": `{"slotId":"s1"}`, "pay": `{"amount":19.5,"invoice":7,"note":"thanks"}`}
	for _, example := range regexp.MustCompile("(?s)```yaml(.*?)```").FindAllStringSubmatch(page, -1) {
		c, err := catalog.Parse([]byte(example[1]), func(name string) (string, bool) { return "http://127.0.0.1:9000/" + name, true })
		if err != nil {
			t.Fatalf("%v in%s", err, example[1])
		}
		if len(c.Warnings) > 0 {
			t.Errorf("%v in%s", c.Warnings, example[1])
		}
		for name, args := range unseen {
			if write, ok := c.Tool("mercy", name); ok {
				delete(unseen, name)
				if text, err := write.Summary(catalog.Inputs{Arguments: []byte(args), User: "u1", Subject: "p1"}); err != nil || !strings.Contains(page, "`"+text+"`") {
					t.Errorf("%s reads %q, %v, which the page does not say", name, text, err)
				}
			}
		}
	}
	if len(unseen) > 0 {
		t.Errorf("no example has %v", unseen)
	}
}

// keyPaths lists the keys of an entry as the reference's tables name them, such as call.http.url.
func keyPaths(entry reflect.Type) (paths []string) {
	for field := range entry.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		inner := field.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		// A binding has the same keys wherever it stands, so they are listed once.
		if field.Anonymous {
			continue
		}
		if inner.Kind() != reflect.Struct || inner == reflect.TypeFor[catalog.HTTPEntry]() {
			paths = append(paths, key)
			continue
		}
		for _, path := range keyPaths(inner) {
			paths = append(paths, key+"."+path)
		}
	}
	return paths
}

func TestTheReferenceNamesEveryKeyAndScope(t *testing.T) {
	names := append(keyPaths(reflect.TypeFor[catalog.ClientEntry]()), keyPaths(reflect.TypeFor[catalog.ToolEntry]())...)
	names = append(names, keyPaths(reflect.TypeFor[catalog.CredentialEntry]())...)
	for binding := range reflect.TypeFor[catalog.BindingEntry]().Fields() {
		name, _, _ := strings.Cut(binding.Tag.Get("json"), ",")
		for _, key := range keyPaths(binding.Type.Elem()) {
			names = append(names, name+"."+key)
		}
	}
	for _, scope := range catalog.Scopes {
		names = append(names, string(scope))
	}
	page := reference(t)
	for _, name := range names {
		if !strings.Contains(page, "`"+name+"`") {
			t.Errorf("docs/reference/catalog.md lacks `%s`", name)
		}
	}
}
