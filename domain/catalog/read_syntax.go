package catalog

import (
	"errors"
	"regexp"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
)

// blankWithTab is a line that looks empty, and that the library takes for faulty indentation.
var blankWithTab = regexp.MustCompile(`(?m)^ *\t[ \t]*$`)

// parseYAML returns the body of the text's one document.
func parseYAML(text string) (ast.Node, error) {
	if err := checkIndentation(text); err != nil {
		return nil, err
	}
	text = blankWithTab.ReplaceAllString(text, "")
	// Without a last line end, a block of text at the end of the file would lose its own.
	tokens := lexer.Tokenize(strings.TrimSuffix(text, "\n") + "\n")
	if err := checkShape(tokens); err != nil {
		return nil, err
	}
	if err := checkMisreads(tokens, text); err != nil {
		return nil, err
	}
	// newMap refuses repeated keys without quoting what may be a secret.
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		return nil, explainSyntax(err, text)
	}
	for _, document := range file.Docs {
		if document.Body != nil && document.Body.Type() != ast.DirectiveType {
			return document.Body, nil
		}
	}
	return nil, errorAtLine(1, "the catalog is empty; declare clients and tools")
}

func checkIndentation(text string) error {
	number := 0
	for line := range strings.Lines(text) {
		number++
		content := strings.TrimLeft(line, " \t\n")
		if content != "" && strings.Contains(line[:len(line)-len(content)], "\t") {
			return errorAtLine(number, "the line is indented with a tab; use spaces")
		}
	}
	return nil
}

var quotedInput = regexp.MustCompile(`"(\\.|[^"\\])+"|'(\\.|[^'\\:,\]}])'`)

func explainSyntax(err error, text string) *Error {
	syntax, ok := errors.AsType[yaml.Error](err)
	if !ok || syntax.GetToken() == nil {
		return errorAtLine(1, "the text is not valid YAML; check its indentation and quotes")
	}
	lines := strings.Split(text, "\n")
	line := min(max(1, syntax.GetToken().Position.Line), len(lines))
	cause := strings.Join(strings.Fields(quotedInput.ReplaceAllString(syntax.GetMessage(), "...")), " ")
	return errorAtLine(line, "invalid YAML (%s); %s", cause, likelyFix(lines[line-1]))
}

const generalFix = "check the indentation, and quote text that holds : # or starts with a symbol"

// fixes go from the surest sign on a faulty line to the weakest.
var fixes = []struct {
	sign *regexp.Regexp
	fix  string
}{
	{regexp.MustCompile("^ *```"), "remove the Markdown fence around the catalog"},
	{regexp.MustCompile(`^ *(//|/\*)`), "a comment starts with #"},
	{regexp.MustCompile(`(^|[:-]) *[\x{A0}\x{3000}]`), "replace the no-break or full-width space with a plain one"},
	{regexp.MustCompile(`^[ -]*\w+：`), "replace the full-width colon with a plain colon and a space"},
	{regexp.MustCompile(`^[ -]*\w+: +"[^"]*" *\+`), `put single quotes around a whole expression, as in '"Book " + args.slotId'`},
	{regexp.MustCompile(`\$\{|\{commandId\}`), "inside [ ] or { }, quote text that holds ${NAME} or {commandId}; otherwise " + generalFix},
}

func likelyFix(line string) string {
	for _, f := range fixes {
		if f.sign.MatchString(line) {
			return f.fix
		}
	}
	return generalFix
}
