package architecture

import (
	"go/ast"
	"testing"
)

// The linter finds only unexported names that nothing uses. The contracts are for other modules, and a method may
// be there for an interface, so neither is looked at.
func TestEveryExportedNameIsUsed(t *testing.T) {
	all, mentions := sources(t), map[string]int{}
	for _, s := range all {
		for node := range ast.Preorder(s.File) {
			if id, ok := node.(*ast.Ident); ok {
				mentions[id.Name]++
			}
		}
	}
	for _, s := range all {
		for _, name := range s.declared() {
			if name.IsExported() && mentions[name.Name] == 1 && !s.isTest() && !under(s.path, "contracts") {
				t.Errorf("%s declares %s, which nothing uses", s.path, name)
			}
		}
	}
}

// declared returns the file's functions, types, constants and variables.
func (s source) declared() (names []*ast.Ident) {
	ast.Inspect(s.File, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			if node.Recv == nil {
				names = append(names, node.Name)
			}
			return false
		case *ast.TypeSpec:
			names = append(names, node.Name)
		case *ast.ValueSpec:
			names = append(names, node.Names...)
		}
		return true
	})
	return names
}
