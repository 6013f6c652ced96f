package expression

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
)

// Type is the type of a variable, a field or a result.
type Type int

// The types. Any is checked only when the expression runs.
const (
	Any Type = iota
	String
	Bool
	Int
	List
	Object
	Time
	// Scalar is a result that is a string, a number or a boolean.
	Scalar
)

var scalarKinds = []types.Kind{types.DynKind, types.StringKind, types.IntKind, types.UintKind, types.DoubleKind, types.BoolKind}

func (t Type) cel() *cel.Type {
	switch t {
	case String:
		return cel.StringType
	case Bool:
		return cel.BoolType
	case Int:
		return cel.IntType
	case List:
		return cel.ListType(cel.DynType)
	case Object:
		return cel.MapType(cel.StringType, cel.DynType)
	case Time:
		return cel.TimestampType
	default:
		return cel.DynType
	}
}

// admits leaves a map's computed keys to be checked when the expression runs.
func (t Type) admits(got *cel.Type) bool {
	computedKeys := t == Object && got.Kind() == types.MapKind && got.Parameters()[0].Kind() == types.DynKind
	return computedKeys || t.cel().IsAssignableType(got)
}

// Variable declares a name that an expression may use.
type Variable struct {
	Name string
	Type Type
	// Fields lists all that an Object can hold. Nil allows any field.
	Fields map[string]Type
}

func declare(variables []Variable) []cel.EnvOption {
	declarations := make([]cel.EnvOption, len(variables))
	for i, v := range variables {
		declarations[i] = cel.Variable(v.Name, v.Type.cel())
	}
	return declarations
}

// checkFields refuses unknown fields, and returns the result's type once the fields' own types are counted.
// It declares each field under its qualified name for this check alone: the program that runs reads plain maps.
func checkFields(source string, checked *cel.Ast, variables []Variable) (*cel.Type, error) {
	var typed []cel.EnvOption
	for _, v := range variables {
		if v.Fields == nil {
			continue
		}
		for _, field := range fieldsRead(checked, v.Name) {
			fieldType, known := v.Fields[field]
			if !known {
				return nil, v.unknownField(field)
			}
			typed = append(typed, cel.Variable(v.Name+"."+field, fieldType.cel()))
		}
	}
	if len(typed) == 0 {
		return checked.OutputType(), nil
	}
	_, strict, err := check(source, append(declare(variables), typed...))
	if err != nil {
		return nil, err
	}
	return strict.OutputType(), nil
}

func (v Variable) unknownField(field string) error {
	if len(v.Fields) == 0 {
		return fmt.Errorf("%s has no property %q, nor any other", v.Name, field)
	}
	known := strings.Join(slices.Sorted(maps.Keys(v.Fields)), ", ")
	return fmt.Errorf("%s has no property %q; it has %s", v.Name, field, oneLine(known))
}

func fieldsRead(checked *cel.Ast, variable string) []string {
	var fields []string
	ast.PreOrderVisit(checked.NativeRep().Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		operand, field, ok := selection(e)
		if ok && operand.Kind() == ast.IdentKind && operand.AsIdent() == variable && !slices.Contains(fields, field) {
			fields = append(fields, field)
		}
	}))
	return fields
}

var selectors = []string{operators.Index, operators.OptIndex, operators.OptSelect}

// selection recognises a.b, has(a.b), a.?b and a["b"].
func selection(e ast.Expr) (operand ast.Expr, field string, ok bool) {
	if e.Kind() == ast.SelectKind {
		return e.AsSelect().Operand(), e.AsSelect().FieldName(), true
	}
	if e.Kind() != ast.CallKind || !slices.Contains(selectors, e.AsCall().FunctionName()) {
		return nil, "", false
	}
	operands := e.AsCall().Args()
	name, ok := operands[1].AsLiteral().(types.String)
	return operands[0], string(name), ok
}
