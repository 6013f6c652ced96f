package expression

import (
	"slices"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
)

// outline is what can be told about a program without running it.
type outline struct {
	variables []string
	// keys are those of the outermost map, and literals those of every map, the smallest first.
	keys     []string
	literals [][]string
	// metered is false if the program only selects and compares, so that it cannot build up work.
	metered bool
}

var plainOperators = []string{
	operators.Equals, operators.NotEquals, operators.Less, operators.LessEquals, operators.Greater, operators.GreaterEquals,
	operators.LogicalAnd, operators.LogicalOr, operators.LogicalNot, operators.Conditional, operators.Index, operators.OptSelect,
}

func needsMeter(e ast.Expr) bool {
	if e.Kind() != ast.CallKind {
		return e.Kind() == ast.ComprehensionKind
	}
	call := e.AsCall()
	inLiteralList := call.FunctionName() == operators.In && call.Args()[1].Kind() == ast.ListKind
	return !inLiteralList && !slices.Contains(plainOperators, call.FunctionName())
}

func outlineOf(checked *cel.Ast) outline {
	root := checked.NativeRep().Expr()
	o := outline{keys: literalKeys(root)}
	ast.PreOrderVisit(root, ast.NewExprVisitor(func(e ast.Expr) {
		if o.metered = o.metered || needsMeter(e); e.Kind() == ast.IdentKind {
			o.variables = append(o.variables, e.AsIdent())
		} else if keys := literalKeys(e); keys != nil {
			o.literals = append(o.literals, keys)
		}
	}))
	slices.SortStableFunc(o.literals, func(a, b []string) int { return len(a) - len(b) })
	return o
}

func literalKeys(e ast.Expr) (keys []string) {
	if e.Kind() != ast.MapKind {
		return nil
	}
	for _, entry := range e.AsMap().Entries() {
		if key, ok := entry.AsMapEntry().Key().AsLiteral().(types.String); ok {
			keys = append(keys, string(key))
		}
	}
	return keys
}

// Reads reports whether the program names any of the variables. A nil program names none.
func (p *Program) Reads(variables ...string) bool {
	return p != nil && slices.ContainsFunc(variables, func(name string) bool { return slices.Contains(p.outline.variables, name) })
}

// Keys lists the keys that the program spells out, if it is written as one map.
func (p *Program) Keys() []string {
	if p == nil {
		return nil
	}
	return slices.Clone(p.outline.keys)
}
