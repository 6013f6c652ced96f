package manual

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/catalog"
)

// section returns the text under a heading of the second level.
func section(t *testing.T, p Page, title string) string {
	t.Helper()
	_, rest, found := strings.Cut(p.Prose(), "\n## "+title+"\n")
	if !found {
		t.Fatalf("%s has no section %s", p.Path, title)
	}
	text, _, _ := strings.Cut(rest, "\n## ")
	return text
}

var (
	codeConstant = regexp.MustCompile(`(?m)^\s*(?:const )?(?:\w+ +Code|Error\w+) += "([A-Z_]+)"`)
	helpEntry    = regexp.MustCompile("(?m)^\\| `([A-Z_]+)` \\|(?:[^|\n]+\\|){2,3}$")
)

func firstGroups(pattern *regexp.Regexp, text string) (found []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return slices.Compact(slices.Sorted(slices.Values(found)))
}

func TestEveryErrorCodeHasAHelpEntry(t *testing.T) {
	reference := page(t, "docs/reference/errors.md")
	for folder, titles := range map[string][]string{
		"contracts": {"Requests", "MCP"}, "domain/command": {"Commands"}, "domain/turn": {"Turns"}, "domain/model": {"Model calls"},
	} {
		var texts []string
		for _, title := range titles {
			texts = append(texts, section(t, reference, title))
		}
		codes, entries := firstGroups(codeConstant, source(t, folder)), firstGroups(helpEntry, strings.Join(texts, "\n"))
		if !slices.Equal(codes, entries) {
			t.Errorf("%s has the codes\n%v\nand the reference explains\n%v", folder, codes, entries)
		}
	}
	for code, status := range contracts.Statuses {
		if !strings.Contains(reference.Text, fmt.Sprintf("| `%s` | %d |", code, status)) {
			t.Errorf("the reference does not give %s the status %d", code, status)
		}
	}
}

// listedOnce are the entries that have the same keys wherever they stand.
var listedOnce = []reflect.Type{reflect.TypeFor[catalog.HTTPEntry](), reflect.TypeFor[catalog.CallEntry](), reflect.TypeFor[catalog.TaskEntry]()}

// keyPaths lists the keys of an entry, such as oidc.claims.user.
func keyPaths(entry reflect.Type, prefix string) (paths []string) {
	for field := range entry.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		inner := field.Type
		if slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Map}, inner.Kind()) {
			inner = inner.Elem()
		}
		switch {
		case field.Anonymous:
		case inner.Kind() == reflect.Struct && !slices.Contains(listedOnce, inner):
			paths = append(paths, keyPaths(inner, prefix+key+".")...)
		default:
			paths = append(paths, prefix+key)
		}
	}
	return paths
}

// names reports whether a line of the text has the whole path, or a key above it together with its last part.
func names(text, path string) bool {
	parts := strings.Split(path, ".")
	for line := range strings.Lines(text) {
		for i := range parts {
			if strings.Contains(line, "`"+strings.Join(parts[:i+1], ".")+"`") && (i == len(parts)-1 || strings.Contains(line, "`"+parts[len(parts)-1]+"`")) {
				return true
			}
		}
	}
	return false
}

func keysOf[Entry any](prefix string) []string { return keyPaths(reflect.TypeFor[Entry](), prefix) }

func TestTheCatalogReferenceNamesEveryKeyAndScope(t *testing.T) {
	wanted := map[string][]string{
		"Clients": keysOf[catalog.ClientEntry](""), "Credentials": keysOf[catalog.CredentialEntry](""), "Egress": keysOf[catalog.EgressEntry](""),
		"Providers": keysOf[catalog.ProviderEntry](""), "Tenants": keysOf[catalog.TenantEntry](""), "Workspaces": keysOf[catalog.WorkspaceEntry](""),
		"Flow engines": keysOf[catalog.FlowEngineEntry](""), "Objects": keysOf[catalog.ObjectEntry](""), "Origins": nil,
		"Agents": slices.Concat(keysOf[catalog.AgentEntry](""), keysOf[catalog.TaskEntry]("")),
		"Tools": slices.Concat(keysOf[catalog.ToolEntry](""), keysOf[catalog.CallEntry]("call."), keysOf[catalog.HTTPEntry]("http."),
			slices.DeleteFunc(keysOf[catalog.BindingEntry](""), func(key string) bool { return key == "http" })),
	}
	if len(wanted) != reflect.TypeFor[catalog.File]().NumField() {
		t.Errorf("the catalog has other sections than %v", slices.Sorted(maps.Keys(wanted)))
	}
	for _, scope := range catalog.Scopes {
		wanted["Clients"] = append(wanted["Clients"], string(scope))
	}
	reference := page(t, "docs/reference/catalog.md")
	for title, keys := range wanted {
		text := section(t, reference, title)
		for _, key := range keys {
			if !names(text, key) {
				t.Errorf("%s lacks `%s` under %s", reference.Path, key, title)
			}
		}
	}
}
