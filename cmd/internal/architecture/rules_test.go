package architecture

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing"
)

// layers lists what each top-level folder may import from this module.
var layers = map[string][]string{
	"domain":      {"domain"},
	"eventstore":  {"eventstore"},
	"contracts":   {"contracts"},
	"projections": {"domain", "eventstore", "contracts", "projections"},
	"commands":    {"domain", "eventstore", "contracts", "projections", "commands"},
	"adapters":    {"domain", "eventstore", "contracts", "projections", "commands", "adapters"},
	"cmd":         {"domain", "eventstore", "contracts", "projections", "commands", "adapters", "cmd"},
}

func TestTheTopLevelHoldsOnlyTheLayers(t *testing.T) {
	entries, err := fs.ReadDir(root, ".")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		_, isLayer := layers[entry.Name()]
		code, _ := fs.Glob(root, entry.Name()+"/*.go")
		nested, _ := fs.Glob(root, entry.Name()+"/*/*.go")
		if !isLayer && !strings.HasPrefix(entry.Name(), ".") && (len(code)+len(nested) > 0 || strings.HasSuffix(entry.Name(), ".go")) {
			t.Errorf("%s holds code and is not a layer", entry.Name())
		}
	}
}

func TestImportsRunOneWay(t *testing.T) {
	for _, s := range sources(t) {
		layer, _, _ := strings.Cut(s.path, "/")
		for _, imported := range s.imports() {
			ours, isOurs := strings.CutPrefix(imported, module)
			if isOurs && !under(ours, layers[layer]...) && (!s.isTest() || !under(ours, "adapters/localpg")) {
				t.Errorf("%s may not import %s", s.path, ours)
			}
		}
	}
}

func TestTheContractsNeedOnlyTheStandardLibrary(t *testing.T) {
	for _, s := range sources(t) {
		for _, imported := range s.imports() {
			if host, _, _ := strings.Cut(imported, "/"); under(s.path, "contracts") && !s.isTest() && strings.Contains(host, ".") {
				t.Errorf("%s may not import %s", s.path, imported)
			}
		}
	}
}

func TestTheDomainDoesNoIOAndReadsNoClock(t *testing.T) {
	for _, s := range sources(t) {
		if !under(s.path, "domain") || s.isTest() {
			continue
		}
		for _, imported := range s.imports() {
			if imported == "net" || under(imported, "os", "net/http", "database", "log", "math/rand", "crypto/rand", "github.com/jackc", "github.com/nats-io") {
				t.Errorf("%s may not import %s", s.path, imported)
			}
		}
		if s.selects("time", "Now") || s.selects("time", "Since") || s.selects("uuid", "New") || s.selects("uuid", "NewV7") {
			t.Errorf("%s must be given its time and ids", s.path)
		}
	}
}

// The list is of what is allowed, so that no model, and nothing that calls one, can be added unnoticed.
func TestREG29_TheWriteSideImportsNoModel(t *testing.T) {
	allowed := []string{"commands/write", "commands/access", "commands/conversation", "commands/journal", "commands/limit", "commands/problem", "commands/read", "commands/sabotage", "commands/task"}
	for _, s := range sources(t) {
		for _, imported := range s.imports() {
			if ours := strings.TrimPrefix(imported, module); under(s.path, allowed...) && (under(ours, "commands") && !under(ours, allowed...) || under(ours, "domain/model")) {
				t.Errorf("%s may not import %s", s.path, ours)
			}
		}
	}
}

func isBinding(imported string) bool {
	return under(imported, "adapters/binding", "adapters/httptool", "adapters/mcptool")
}

// A stream has a Send too. The port's is in reach of the packages that declare it or import its adapter.
func TestREG29_OnlyTheWorkerHoldsTheWritePort(t *testing.T) {
	var holders []string
	all := sources(t)
	imports := importsByPackage(all)
	for _, s := range all {
		inReach := under(s.path, "commands/write") || slices.ContainsFunc(imports[path.Dir(s.path)], isBinding)
		if !s.isTest() && (s.mentions("Sender") || s.mentions("sender") || inReach && (s.mentions("Send") || s.selects("toolcall", "Write"))) {
			holders = append(holders, s.path)
		}
	}
	if !slices.Equal(holders, []string{"commands/write/worker.go"}) {
		t.Errorf("the write port is reached from %v", holders)
	}
}

func TestOnlyTheEgressGuardBuildsTransports(t *testing.T) {
	for _, s := range sources(t) {
		if s.isTest() || !under(s.path, "adapters", "commands") || under(s.path, "adapters/egress", "adapters/localpg") {
			continue
		}
		for _, name := range []string{"Transport", "DefaultTransport", "DefaultClient", "Get", "Post"} {
			if s.selects("http", name) {
				t.Errorf("%s uses http.%s", s.path, name)
			}
		}
	}
}
