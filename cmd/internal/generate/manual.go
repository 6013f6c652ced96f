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

func apiReference(page []byte) ([]byte, error) {
	page, err := between(page, "```mermaid", "```", command.Lifecycle.Diagram())
	if err != nil {
		return nil, err
	}
	operations := new(httpapi.API).Operations()
	slices.SortStableFunc(operations, func(a, b httpapi.Operation) int { return cmp.Compare(a.Path, b.Path) })
	table := bytes.NewBufferString("| Route | Does |\n|---|---|\n")
	for _, o := range operations {
		fmt.Fprintf(table, "| `%s %s` | %s |\n", o.Method, o.Path, o.Summary)
	}
	return between(page, opening, closing, table.String())
}

// unsaid is what a usage line is clearer without: the page says once who takes a token, and <nothing> is only there to be refused.
var unsaid = strings.NewReplacer(" [flags]", "", " --token=STRING", "", " [<nothing> ...]", "")

// commandReference lists the commands with their flags, and then explains each flag once for all that share it.
func commandReference(page []byte) ([]byte, error) {
	commands := bytes.NewBufferString("## Commands\n\n| Command | Does |\n|---|---|\n")
	var meanings []string
	users := map[string][]string{}
	for _, verb := range cli.Parser().Model.Leaves(true) {
		fmt.Fprintf(commands, "| `%s` | %s |\n", unsaid.Replace(verb.Summary()), help(verb))
		for _, flag := range verb.Flags {
			meaning := "`" + flag.String() + "` | " + flag.Help
			if users[meaning] == nil {
				meanings = append(meanings, meaning)
			}
			users[meaning] = append(users[meaning], verb.Path())
		}
	}
	commands.WriteString("\n## Flags\n\n| Of | Flag | Meaning |\n|---|---|---|\n")
	for _, meaning := range meanings {
		fmt.Fprintf(commands, "| %s | %s |\n", takers(users[meaning]), meaning)
	}
	return between(page, opening, closing, commands.String())
}

// help adds the scope that a group of commands needs, which its own help gives for all of them.
func help(verb *kong.Node) string {
	if _, scope, found := strings.Cut(verb.Parent.Help, " Needs "); found && !strings.Contains(verb.Help, " Needs ") {
		return verb.Help + " Needs " + scope
	}
	return verb.Help
}

func takers(verbs []string) string {
	if len(verbs) > len(cli.Parser().Model.Leaves(true))/2 {
		return "All that ask a node"
	}
	return strings.Join(verbs, ", ")
}
