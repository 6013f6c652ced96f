package architecture

import (
	"go/ast"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// importsByPackage lists what each package imports from this module, leaving out its tests.
func importsByPackage(all []source) map[string][]string {
	imports := map[string][]string{}
	for _, s := range all {
		for _, imported := range s.imports() {
			if ours, isOurs := strings.CutPrefix(imported, module); isOurs && !s.isTest() {
				imports[path.Dir(s.path)] = append(imports[path.Dir(s.path)], ours)
			}
		}
	}
	return imports
}

// vocabulary lists the file's identifiers and literals.
func (s source) vocabulary() (words []string) {
	for node := range ast.Preorder(s.File) {
		switch node := node.(type) {
		case *ast.Ident:
			words = append(words, node.Name)
		case *ast.BasicLit:
			words = append(words, node.Value)
		}
	}
	return words
}

func TestREG29_NoModelAdapterReachesAWrite(t *testing.T) {
	imports := importsByPackage(sources(t))
	reached := []string{"adapters/standin"}
	for name := range imports {
		if under(name, "adapters/provider") {
			reached = append(reached, name)
		}
	}
	if len(reached) == 1 {
		t.Fatal("found no provider")
	}
	for i := 0; i < len(reached); i++ {
		for _, imported := range imports[reached[i]] {
			if under(imported, "commands/write", "commands/task") || isBinding(imported) {
				t.Errorf("a model adapter reaches %s, through %s", imported, reached[i])
			} else if !slices.Contains(reached, imported) {
				reached = append(reached, imported)
			}
		}
	}
}

// "Doctor" is left out, since it is also a title that anybody's name may carry.
func TestREG29_TheEngineKnowsNoHospital(t *testing.T) {
	medical := regexp.MustCompile(`(?i)hospital|patient|physician|医院|就诊|科室`)
	for _, s := range sources(t) {
		if s.isTest() || under(s.path, "cmd", "adapters/hospital", "adapters/standin") {
			continue
		}
		for _, word := range s.vocabulary() {
			if medical.MatchString(word) {
				t.Errorf("%s mentions %s", s.path, medical.FindString(word))
			}
		}
	}
}

func TestREG30_ThereAreNoCardFlows(t *testing.T) {
	card := regexp.MustCompile(`Card(s|[^a-z]|$)|(^|[^A-Za-z ])cards?([A-Z_"]|$)`)
	for _, s := range sources(t) {
		if i := slices.IndexFunc(s.vocabulary(), card.MatchString); i >= 0 && !s.isTest() {
			t.Errorf("%s has %s", s.path, s.vocabulary()[i])
		}
	}
	for _, name := range []string{"contracts/openapi.json", "contracts/catalog.schema.json"} {
		if text, err := fs.ReadFile(root, name); err != nil || card.Match(text) {
			t.Errorf("%s has %q, %v", name, card.Find(text), err)
		}
	}
}
