package catalog

import (
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"
)

// A yamlReader turns syntax into nodes, resolving aliases and merges.
type yamlReader struct {
	anchors map[string]*node
	merged  int
}

func readYAML(text string) (*node, error) {
	body, err := parseYAML(text)
	if err != nil {
		return nil, err
	}
	return (&yamlReader{anchors: map[string]*node{}}).value(body)
}

func lineOf(syntax ast.Node) int { return max(1, syntax.GetToken().Position.Line) }

// value never quotes an alias or a tag, since an unquoted secret that starts with * or ! is read as one.
func (r *yamlReader) value(syntax ast.Node) (*node, error) {
	switch s := syntax.(type) {
	case *ast.MappingNode:
		return r.mapping(s)
	case *ast.SequenceNode:
		return r.sequence(s)
	case *ast.AnchorNode:
		value, err := r.value(s.Value)
		r.anchors[s.Name.GetToken().Value] = value
		return value, err
	case *ast.AliasNode:
		if value, ok := r.anchors[s.Value.GetToken().Value]; ok {
			return value, nil
		}
		return nil, errorAtLine(lineOf(s), "this alias names no anchor above it; define the anchor first, or quote text that starts with *")
	case *ast.TagNode:
		return nil, errorAtLine(lineOf(s), "YAML tags are not supported; remove the tag, or quote text that starts with !")
	default:
		return scalar(syntax)
	}
}

func scalar(syntax ast.Node) (*node, error) {
	line, spelling := lineOf(syntax), syntax.GetToken().Value
	switch s := syntax.(type) {
	case *ast.NullNode:
		return newScalar(kindNull, line, ""), nil
	case *ast.BoolNode:
		return newScalar(kindBool, line, spelling), nil
	case *ast.IntegerNode, *ast.FloatNode, *ast.InfinityNode, *ast.NanNode:
		return newScalar(kindNumber, line, spelling), nil
	case *ast.LiteralNode:
		return newScalar(kindText, line, s.Value.Value), nil
	case *ast.StringNode:
		// The library takes 1e3, and integers beyond 64 bits, for text.
		if s.Token.Type == token.StringType && isJSONNumber(s.Value) {
			return newScalar(kindNumber, line, s.Value), nil
		}
		return newScalar(kindText, line, s.Value), nil
	default:
		return nil, errorAtLine(line, "this YAML form is not supported; write plain keys and values")
	}
}

func (r *yamlReader) sequence(syntax *ast.SequenceNode) (_ *node, err error) {
	items := make([]*node, len(syntax.Values))
	for i, value := range syntax.Values {
		if items[i], err = r.value(value); err != nil {
			return nil, err
		}
	}
	return newList(lineOf(syntax), items)
}

func (r *yamlReader) mapping(syntax *ast.MappingNode) (*node, error) {
	var own []member
	var merge *node
	for _, pair := range syntax.Values {
		m, err := r.member(pair)
		switch {
		case err != nil:
			return nil, err
		case pair.Key.Type() != ast.MergeKeyType:
			own = append(own, m)
		case merge != nil:
			return nil, errorAtLine(m.line, "<< is given twice; merge several anchors with <<: [*a, *b]")
		default:
			merge = m.value
		}
	}
	if merge == nil {
		return newMap(lineOf(syntax), own)
	}
	return r.merge(lineOf(syntax), own, merge)
}

func (r *yamlReader) member(pair *ast.MappingValueNode) (member, error) {
	m := member{line: lineOf(pair.Key)}
	if pair.Key.Type() != ast.MergeKeyType {
		key, err := scalar(pair.Key)
		if err != nil {
			return m, err
		}
		if m.key = key.text; key.kind == kindNull {
			m.key = pair.Key.GetToken().Value
		}
	}
	value, err := r.value(pair.Value)
	m.value = value
	return m, err
}

// merge lets a mapping's own keys win wherever they stand, and then the earliest source.
func (r *yamlReader) merge(line int, members []member, from *node) (*node, error) {
	sources := []*node{from}
	if from.kind == kindList {
		sources = from.items
	}
	taken := make(map[string]bool, len(members))
	for _, m := range members {
		taken[m.key] = true
	}
	for _, source := range sources {
		if source.kind != kindMap {
			return nil, errorAtLine(line, "<< must be given a mapping or a list of mappings, as in <<: *defaults")
		}
		if r.merged += len(source.members) + 1; r.merged > MaxSize/4 {
			return nil, errorAtLine(line, "the catalog merges too many keys; repeat less")
		}
		for _, m := range source.members {
			if !taken[m.key] {
				taken[m.key] = true
				members = append(members, m)
			}
		}
	}
	return newMap(line, members)
}
