// Package architecture tests the rules of the repository's layout.
package architecture

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/countersign-engine/countersign/"

var root = os.DirFS("../../..")

// source is one Go file, with its path from the root.
type source struct {
	path string
	*ast.File
}

func sources(t *testing.T) (all []source) {
	t.Helper()
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && name != "." && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		if err != nil || path.Ext(name) != ".go" {
			return err
		}
		text, err := fs.ReadFile(root, name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.SkipObjectResolution)
		all = append(all, source{name, file})
		return err
	})
	if err != nil || len(all) == 0 {
		t.Fatalf("found %d files: %v", len(all), err)
	}
	return all
}

func (s source) isTest() bool { return strings.HasSuffix(s.path, "_test.go") }

func (s source) imports() (paths []string) {
	for _, spec := range s.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value)
		paths = append(paths, imported)
	}
	return paths
}

// mentions reports whether the file has an identifier of this name.
func (s source) mentions(name string) bool {
	for node := range ast.Preorder(s.File) {
		if id, ok := node.(*ast.Ident); ok && id.Name == name {
			return true
		}
	}
	return false
}

// selects reports whether the file has the expression from.name.
func (s source) selects(from, name string) bool {
	for node := range ast.Preorder(s.File) {
		if selector, ok := node.(*ast.SelectorExpr); ok && selector.Sel.Name == name {
			if id, ok := selector.X.(*ast.Ident); ok && id.Name == from {
				return true
			}
		}
	}
	return false
}

func under(name string, folders ...string) bool {
	for _, folder := range folders {
		if name == folder || strings.HasPrefix(name, folder+"/") {
			return true
		}
	}
	return false
}
