package expression

import (
	"encoding/json"
	"maps"
	"math"
	"math/big"
	"slices"
	"strconv"
	"time"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"cel.dev/cel-go/interpreter"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign-engine/countersign/domain/arguments"
)

// Value is what a variable holds in one evaluation.
type Value struct {
	cel ref.Val
}

// Values gives each variable its value, by name.
type Values map[string]Value

// Text makes a String value.
func Text(text string) Value { return Value{types.String(text)} }

// Number makes an Int value.
func Number(n int) Value { return Value{types.Int(n)} }

// Flag is a boolean.
func Flag(is bool) Value { return Value{types.Bool(is)} }

// Moment makes a Time value.
func Moment(t time.Time) Value { return Value{types.Timestamp{Time: t.UTC()}} }

// Record makes an Object value.
func Record(fields Values) Value {
	members := make(map[string]any, len(fields))
	for name, field := range fields {
		members[name] = field.cel
	}
	return Value{newMap(members)}
}

// Texts makes an Object value whose every field is a string.
func Texts(fields map[string]string) Value {
	members := make(map[string]any, len(fields))
	for name, text := range fields {
		members[name] = types.String(text)
	}
	return Value{newMap(members)}
}

// JSON makes a value from the output of arguments.Canonical or arguments.Lenient.
func JSON(raw jsontext.Value) (Value, error) {
	tree, err := arguments.Decode(raw)
	if err != nil {
		return Value{}, err
	}
	return Value{convert(tree)}, nil
}

type activation Values

func (a activation) ResolveName(name string) (any, bool) {
	value, ok := a[name]
	return value.cel, ok
}

func (activation) Parent() interpreter.Activation { return nil }

func convert(tree any) ref.Val {
	switch tree := tree.(type) {
	case map[string]any:
		for name, member := range tree {
			tree[name] = convert(member)
		}
		return newMap(tree)
	case []any:
		items := make([]ref.Val, len(tree))
		for i, item := range tree {
			items[i] = convert(item)
		}
		return types.NewRefValList(types.DefaultTypeAdapter, items)
	case json.Number:
		return number(string(tree))
	default:
		return types.DefaultTypeAdapter.NativeToValue(tree)
	}
}

// sortedMap iterates in key order, so that the same arguments always give the same text.
type sortedMap struct {
	traits.Mapper
	members map[string]any
}

func newMap(members map[string]any) sortedMap {
	return sortedMap{types.NewStringInterfaceMap(types.DefaultTypeAdapter, members), members}
}

func (m sortedMap) Iterator() traits.Iterator {
	return types.NewStringList(types.DefaultTypeAdapter, slices.Sorted(maps.Keys(m.members))).Iterator()
}

// number makes every whole number an integer however it is spelt, as JSON Schema does.
// An integer that CEL cannot hold fails the expression that reads it, and is never rounded.
func number(literal string) ref.Val {
	if small, err := strconv.ParseInt(literal, 10, 64); err == nil {
		return types.Int(small)
	}
	if whole, ok := wholeNumber(literal); ok && whole.IsInt64() {
		return types.Int(whole.Int64())
	} else if ok && whole.IsUint64() {
		return types.Uint(whole.Uint64())
	}
	nearest, err := strconv.ParseFloat(literal, 64)
	if err != nil || math.Abs(nearest) >= math.MaxInt64 {
		return types.NewErr("a number is too large to be held exactly")
	}
	return types.Double(nearest)
}

// wholeNumber looks at the size first, so that exact arithmetic never meets a literal such as 1e999999999.
func wholeNumber(literal string) (*big.Int, bool) {
	const longest = 100
	nearest, err := strconv.ParseFloat(literal, 64)
	switch {
	case err != nil || len(literal) > longest || math.Abs(nearest) > math.MaxUint64:
		return nil, false
	case nearest == 0:
		return new(big.Int), true
	}
	exact, ok := new(big.Rat).SetString(literal)
	if !ok || !exact.IsInt() {
		return nil, false
	}
	return exact.Num(), true
}

// Bind makes a value of each named piece of JSON. A nil one is null.
func Bind(named map[string]jsontext.Value) (values Values, err error) {
	values = make(Values, len(named))
	for name, raw := range named {
		if raw == nil {
			raw = jsontext.Value("null")
		}
		if values[name], err = JSON(raw); err != nil {
			return nil, err
		}
	}
	return values, nil
}
