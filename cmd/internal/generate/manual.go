package main

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/countersign-engine/countersign/adapters/httpapi"
	"github.com/countersign-engine/countersign/cmd/internal/cli"
	"github.com/countersign-engine/countersign/domain/command"
)

// between replaces the part of a page that lies between two marks.
func between(page []byte, opening, closing, text string) ([]byte, error) {
	part := regexp.MustCompile("(?s)" + regexp.QuoteMeta(opening) + "\n.*?" + regexp.QuoteMeta(closing))
	if !part.Match(page) {
		return nil, fmt.Errorf("there is no %s to write after", opening)
	}
	return part.ReplaceAllLiteral(page, []byte(opening+"\n"+strings.TrimSpace(text)+"\n"+closing)), nil
}

const opening, closing = "<!-- written by go generate -->", "<!-- end -->"

var forStaff = regexp.MustCompile(`Needs the scope (operate|admin|documents)`)

func apiReference(page []byte) ([]byte, error) {
	page, err := between(page, "```mermaid", "```", command.Lifecycle.Diagram())
	if err != nil {
		return nil, err
	}
	operations := slices.DeleteFunc(new(httpapi.API).Operations(), func(o httpapi.Operation) bool { return forStaff.MatchString(o.Summary) })
	slices.SortStableFunc(operations, func(a, b httpapi.Operation) int { return cmp.Compare(a.Path, b.Path) })
	table := bytes.NewBufferString("| Route | Does |\n|---|---|\n")
	for _, o := range operations {
		fmt.Fprintf(table, "| `%s %s` | %s |\n", o.Method, o.Path, o.Summary)
	}
	return between(page, opening, closing, table.String())
}

// unsaid is what a usage line is clearer without: <nothing> is only there to be refused.
var unsaid = regexp.MustCompile(` --\S+| \[flags\]| \[<nothing> \.\.\.\]`)

func commandReference(page []byte) ([]byte, error) {
	commands := bytes.NewBufferString("| Command | Does | Flags |\n|---|---|---|\n")
	serve := bytes.NewBufferString("\n## The flags of serve\n\n| Flag | Meaning |\n|---|---|\n")
	for _, verb := range cli.Parser().Model.Leaves(true) {
		var flags []string
		for _, flag := range verb.Flags {
			if verb.Name == "serve" {
				fmt.Fprintf(serve, "| `%s` | %s |\n", flag, flag.Help)
				flags = []string{"See below"}
			} else if flag.Name != "url" && flag.Name != "token" {
				flags = append(flags, "`--"+flag.Name+"`")
			}
		}
		fmt.Fprintf(commands, "| `%s` | %s | %s |\n", unsaid.ReplaceAllString(verb.Summary(), ""), help(verb), strings.Join(flags, " "))
	}
	return between(page, opening, closing, commands.String()+serve.String())
}

// help adds the scope that a group of commands needs, which its own help gives for all of them.
func help(verb *kong.Node) string {
	if _, scope, found := strings.Cut(verb.Parent.Help, " Needs "); found && !strings.Contains(verb.Help, " Needs ") {
		return verb.Help + " Needs " + scope
	}
	return verb.Help
}
