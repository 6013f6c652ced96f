package catalog

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign-engine/countersign/domain/arguments"
)

type nodeKind int

const (
	kindNull nodeKind = iota
	kindText
	kindNumber
	kindBool
	kindList
	kindMap
)

// A node is a value read from YAML or JSON, with its line. Aliases share nodes, so none changes once it is built.
type node struct {
	kind    nodeKind
	line    int
	text    string // a scalar as it was spelt
	items   []*node
	members []member

	// size and depth count an alias as a copy, so a bomb is refused before anything walks it.
	size, depth int
}

type member struct {
	key   string
	line  int
	value *node
}

func newScalar(kind nodeKind, line int, text string) *node {
	return &node{kind: kind, line: line, text: text, size: len(text) + 1}
}

func newList(line int, items []*node) (*node, error) {
	n := &node{kind: kindList, line: line, items: items, size: 1, depth: 1}
	for _, item := range items {
		if err := n.weigh(item, 0); err != nil {
			return nil, err
		}
	}
	return n, nil
}

func newMap(line int, members []member) (*node, error) {
	n := &node{kind: kindMap, line: line, members: members, size: 1, depth: 1}
	lines := make(map[string]int, len(members))
	for _, m := range members {
		if first, repeated := lines[m.key]; repeated {
			return nil, errorAtLine(m.line, "%s is already given on line %d; keep one", m.name(), first)
		}
		lines[m.key] = m.line
		if err := n.weigh(m.value, len(m.key)); err != nil {
			return nil, err
		}
	}
	return n, nil
}

func (n *node) weigh(child *node, keySize int) error {
	n.size += keySize + child.size
	n.depth = max(n.depth, child.depth+1)
	switch {
	case n.size > MaxSize:
		return errorAtLine(n.line, "the catalog is over 1 MiB once its aliases are expanded; repeat less")
	case n.depth > arguments.MaxDepth:
		return errorTooDeep(n.line)
	}
	return nil
}

func errorTooDeep(line int) *Error {
	return errorAtLine(line, "values are nested more than %d levels deep; flatten them", arguments.MaxDepth)
}

// printable is false for what may be a piece of a secret that a stray comma or a missing space turned into a key.
func (m member) printable() bool {
	return m.value.kind != kindNull && !strings.ContainsAny(m.key, ":= \t")
}

func (m member) name() string {
	if !m.printable() {
		return "this key"
	}
	return "the key " + arguments.JoinField("", m.key)
}

// appendJSON writes the value at p as JSON.
func appendJSON(out []byte, p position) ([]byte, error) {
	switch n := p.node; n.kind {
	case kindMap:
		return appendObject(out, p)
	case kindList:
		return appendArray(out, p)
	case kindText:
		return appendString(out, n.text, p)
	case kindBool:
		return append(out, strings.ToLower(n.text)...), nil
	case kindNumber:
		if !isJSONNumber(n.text) {
			return nil, p.errorf("YAML readers disagree about this number; write it as a plain decimal such as 10 or 0.5, or quote it as text")
		}
		return append(out, n.text...), nil
	default:
		return append(out, "null"...), nil
	}
}

func appendString(out []byte, text string, p position) ([]byte, error) {
	out, err := jsontext.AppendQuote(out, text)
	if err != nil {
		return nil, p.errorf("is not valid Unicode; correct its escapes")
	}
	return out, nil
}

func appendObject(out []byte, p position) (_ []byte, err error) {
	out = append(out, '{')
	for i, m := range p.node.members {
		if i > 0 {
			out = append(out, ',')
		}
		if out, err = appendString(out, m.key, p); err != nil {
			return nil, err
		}
		if out, err = appendJSON(append(out, ':'), p.member(m)); err != nil {
			return nil, err
		}
	}
	return append(out, '}'), nil
}

func appendArray(out []byte, p position) (_ []byte, err error) {
	out = append(out, '[')
	for i := range p.node.items {
		if i > 0 {
			out = append(out, ',')
		}
		if out, err = appendJSON(out, p.index(i)); err != nil {
			return nil, err
		}
	}
	return append(out, ']'), nil
}

func isJSONNumber(text string) bool {
	value := jsontext.Value(text)
	return value.Kind() == '0' && value.IsValid()
}
