package catalog

import (
	"github.com/goccy/go-yaml/token"

	"github.com/countersign-engine/countersign/domain/arguments"
)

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
