package expression

import (
	"errors"
	"fmt"
	"slices"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"github.com/countersign-engine/countersign/domain/arguments"
)

// Shape is the kind of a Node.
type Shape int

// The shapes.
const (
	Nothing Shape = iota
	Leaf
	Sequence
	Mapping
)

// Node is a result as the formats that know only text see it.
type Node struct {
	Shape Shape
	// Name is set for a member of a Mapping.
	Name string
	// Text is a Leaf's string, or its number or boolean as JSON spells it.
	Text     string
	Children []Node
	// Given marks a Mapping that came whole from a variable, so that the expression did not choose its names.
	Given bool
}

// Tree runs a program. The members of a map that the expression spells out keep their order, and others are sorted.
func (p *Program) Tree(values Values) (Node, error) {
	value, _, err := p.program.Eval(activation(values))
	if err != nil {
		return Node{}, err
	}
	return (&grower{literals: p.outline.literals}).grow(value, 0)
}

// Scalar runs a program, and returns the text of the string, number or boolean that it gives.
func (p *Program) Scalar(values Values) (string, error) {
	node, err := p.Tree(values)
	if err == nil && node.Shape != Leaf {
		return "", errors.New("must give a string, a number or a boolean")
	}
	return node.Text, err
}

type grower struct {
	literals [][]string
	size     int
}

func (g *grower) grow(value ref.Val, depth int) (Node, error) {
	const nodeSize = 16
	if g.size += nodeSize; g.size > maxOutput || depth > arguments.MaxDepth {
		return Node{}, errTooLarge
	}
	switch value := value.(type) {
	case types.Null:
		return Node{}, nil
	case types.String:
		g.size += len(value)
		return Node{Shape: Leaf, Text: string(value)}, nil
	case types.Bool, types.Int, types.Uint, types.Double, *types.Err:
		text, err := appendJSON(nil, value, 0)
		return Node{Shape: Leaf, Text: string(text)}, err
	case traits.Mapper:
		return g.mapping(value, depth)
	case traits.Lister:
		return g.sequence(value, depth)
	}
	return Node{}, fmt.Errorf("gave %s, which is not text; convert it with string(), hex() or base64()", value.Type().TypeName())
}

func (g *grower) sequence(list traits.Lister, depth int) (Node, error) {
	node := Node{Shape: Sequence}
	for items := list.Iterator(); items.HasNext() == types.True; {
		child, err := g.grow(items.Next(), depth+1)
		if err != nil {
			return Node{}, err
		}
		node.Children = append(node.Children, child)
	}
	return node, nil
}

func (g *grower) mapping(object traits.Mapper, depth int) (Node, error) {
	names, err := sortedNames(object)
	if err != nil {
		return Node{}, err
	}
	_, given := object.(sortedMap)
	if !given {
		g.orderAsWritten(names)
	}
	node := Node{Shape: Mapping, Given: given, Children: make([]Node, len(names))}
	for i, name := range names {
		if node.Children[i], err = g.grow(object.Get(types.String(name)), depth+1); err != nil {
			return Node{}, err
		}
		node.Children[i].Name = name
		g.size += len(name)
	}
	return node, nil
}

// orderAsWritten follows the smallest literal that has all the names, since CEL's maps keep no order of their own.
func (g *grower) orderAsWritten(names []string) {
	for _, literal := range g.literals {
		if !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(literal, name) }) {
			slices.SortFunc(names, func(a, b string) int { return slices.Index(literal, a) - slices.Index(literal, b) })
			return
		}
	}
}
