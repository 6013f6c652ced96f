package catalog

import (
	"errors"
	"regexp"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/countersign-engine/countersign/domain/arguments"
)

// parseYAML returns the body of the text's one document.
func parseYAML(text string) (ast.Node, error) {
	if err := checkIndentation(text); err != nil {
		return nil, err
	}
	// Without a last line end, a block of text at the end of the file would lose its own.
	tokens := lexer.Tokenize(strings.TrimSuffix(text, "\n") + "\n")
	if err := checkShape(tokens); err != nil {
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
	fix := "check the indentation, and quote text that holds : # or starts with a symbol"
	if strings.Contains(lines[line-1], "${") || strings.Contains(lines[line-1], commandIDPlaceholder) {
		fix = "inside [ ] or { }, quote text that holds ${NAME} or {commandId}; otherwise " + fix
	}
	cause := strings.Join(strings.Fields(quotedInput.ReplaceAllString(syntax.GetMessage(), "...")), " ")
	return errorAtLine(line, "invalid YAML (%s); %s", cause, fix)
}

// The parser's work grows with the square of a mapping's keys, and with a path's length for every value under it.
const (
	maxKeys      = 1000
	maxKeyLength = 256
	maxNesting   = 2 * arguments.MaxDepth
)

// A shape follows the tokens to refuse what would be slow to parse, and any second document.
type shape struct {
	blocks         []block
	flowDepth      int
	started, ended bool
}

type block struct{ column, keys int }

func checkShape(tokens token.Tokens) error {
	var s shape
	for _, t := range tokens {
		if err := s.add(t); err != nil {
			return err
		}
	}
	return nil
}

func (s *shape) add(t *token.Token) error {
	line := t.Position.Line
	switch t.Type {
	case token.CommentType:
		return nil
	case token.DirectiveType:
		return errorAtLine(line, "YAML directives are not supported; remove the line, or quote text that starts with %%")
	case token.DocumentHeaderType, token.DocumentEndType:
		s.ended = s.started
		s.started = true
		return nil
	case token.SequenceStartType, token.MappingStartType:
		s.flowDepth++
	case token.SequenceEndType, token.MappingEndType:
		s.flowDepth = max(0, s.flowDepth-1)
	case token.SequenceEntryType, token.MappingKeyType:
		s.enter(t.Position.Column)
	case token.MappingValueType:
		if t.Prev != nil && (len(t.Prev.Value) > maxKeyLength || s.flowDepth == 0 && s.enter(t.Prev.Position.Column).count() > maxKeys) {
			return errorAtLine(line, "a mapping may have %d keys of %d bytes each; use fewer or shorter ones", maxKeys, maxKeyLength)
		}
	default:
	}
	s.started = true
	switch {
	case s.ended:
		return errorAtLine(line, "a second YAML document starts here; a catalog is one document, so join them")
	case s.flowDepth+len(s.blocks) > maxNesting:
		return errorTooDeep(line)
	}
	return nil
}

func (s *shape) enter(column int) *block {
	for len(s.blocks) > 0 && s.blocks[len(s.blocks)-1].column > column {
		s.blocks = s.blocks[:len(s.blocks)-1]
	}
	if len(s.blocks) == 0 || s.blocks[len(s.blocks)-1].column < column {
		s.blocks = append(s.blocks, block{column: column})
	}
	return &s.blocks[len(s.blocks)-1]
}

func (b *block) count() int {
	b.keys++
	return b.keys
}
