// Command results writes the page of test results from what the test tasks left in a folder. Run it from the
// repository's root.
//
//	results stamp FILE        notes the commit and the versions in use, before a suite runs
//	results page FOLDER FILE  writes the page
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
)

func main() {
	if err := run(context.Background(), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "results:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	switch {
	case len(args) == 2 && args[0] == "stamp":
		return writeStamp(ctx, args[1])
	case len(args) == 3 && args[0] == "page":
		return writePage(args[1], args[2])
	default:
		return errors.New("usage: results stamp FILE, or results page FOLDER FILE")
	}
}

func writePage(folder, file string) error {
	tests, err := declaredTests(".")
	if err != nil {
		return err
	}
	text, err := render(os.DirFS(folder), casesText, tests)
	if err != nil {
		return err
	}
	return os.WriteFile(file, text, 0o644)
}
