package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os/exec"
	"strings"
)

// testFiles makes go list print a line for each test file, with its package.
const testFiles = `{{range .TestGoFiles}}{{$.ImportPath}} {{$.Dir}}/{{.}}
{{end}}{{range .XTestGoFiles}}{{$.ImportPath}} {{$.Dir}}/{{.}}
{{end}}`

// test is a top-level test function.
type test struct{ Package, Name string }

// declaredTests reads the source, since a run says nothing of the tests that it left out.
func declaredTests(root string) (tests []test, err error) {
	listing, err := output(exec.Command("go", "-C", root, "list", "-find", "-tags", "external,chaos", "-f", testFiles, "./..."))
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(listing) {
		pkg, path, _ := strings.Cut(strings.TrimSpace(line), " ")
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		for _, declaration := range file.Decls {
			if f, ok := declaration.(*ast.FuncDecl); ok && f.Recv == nil && strings.HasPrefix(f.Name.Name, "Test") {
				tests = append(tests, test{pkg, f.Name.Name})
			}
		}
	}
	return tests, nil
}
