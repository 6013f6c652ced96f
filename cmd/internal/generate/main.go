// Command generate writes the files that are derived from the code, under the repository root that it is given.
package main

import (
	"fmt"
	"os"
	"path/filepath"
)

// generated maps each file to what makes it from its present text.
var generated = map[string]func(present []byte) ([]byte, error){
	"contracts/openapi.json":         openAPI,
	"contracts/catalog.schema.json":  catalogSchema,
	"contracts/fact.schema.json":     factSchema,
	"contracts/typescript/api.d.ts":  typeScript,
	"docs/reference/api.md":          apiReference,
	"docs/reference/command-line.md": commandReference,
}

func main() {
	for name, generate := range generated {
		if err := rewrite(filepath.Join(os.Args[1], name), generate); err != nil {
			fmt.Fprintln(os.Stderr, name+":", err)
			os.Exit(1)
		}
	}
}

func rewrite(path string, generate func([]byte) ([]byte, error)) error {
	present, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	text, err := generate(present)
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o644)
}
