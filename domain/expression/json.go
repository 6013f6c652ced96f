package expression

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign-engine/countersign/domain/arguments"
)

// maxOutput bounds a result, which cost alone does not: naming a large value again is cheap.
const maxOutput = 4 << 20

var errTooLarge = errors.New("gave a value over 4 MiB, or nested too deeply")

// JSON runs a program, and returns what it gives as compact JSON with sorted keys.
func (p *Program) JSON(values Values) (jsontext.Value, error) {
	value, _, err := p.program.Eval(activation(values))
	if err != nil {
		return nil, err
	}
	out, err := appendJSON(make([]byte, 0, 128), value, 0)
	if len(out) > maxOutput {
		return nil, errTooLarge
	}
	return out, err
}

func appendJSON(out []byte, value ref.Val, depth int) ([]byte, error) {
	if len(out) > maxOutput || depth > arguments.MaxDepth {
		return nil, errTooLarge
	}
	switch value := value.(type) {
	case types.String:
		return jsontext.AppendQuote(out, string(value))
	case types.Bool:
		return strconv.AppendBool(out, bool(value)), nil
	case types.Int:
		return strconv.AppendInt(out, int64(value), 10), nil
	case types.Uint:
		return strconv.AppendUint(out, uint64(value), 10), nil
	case types.Double:
		if math.IsNaN(float64(value)) || math.IsInf(float64(value), 0) {
			return nil, errors.New("gave a number that is not finite")
		}
		return append(out, jsontext.Float(float64(value)).String()...), nil
	case types.Null:
		return append(out, "null"...), nil
	case traits.Mapper:
		return appendObject(out, value, depth)
	case traits.Lister:
		return appendList(out, value, depth)
	case *types.Err:
		return nil, value
	}
	return nil, fmt.Errorf("gave %s, which JSON cannot hold; convert it with string()", value.Type().TypeName())
}

func appendList(out []byte, list traits.Lister, depth int) (_ []byte, err error) {
	out = append(out, '[')
	for i, items := 0, list.Iterator(); items.HasNext() == types.True; i++ {
		if i > 0 {
			out = append(out, ',')
		}
		if out, err = appendJSON(out, items.Next(), depth+1); err != nil {
			return nil, err
		}
	}
	return append(out, ']'), nil
}

func sortedNames(object traits.Mapper) ([]string, error) {
	names := make([]string, 0, 8)
	for keys := object.Iterator(); keys.HasNext() == types.True; {
		name, ok := keys.Next().(types.String)
		if !ok {
			return nil, errors.New("gave a map with a key that is not a string")
		}
		names = append(names, string(name))
	}
	slices.Sort(names)
	return names, nil
}

func appendObject(out []byte, object traits.Mapper, depth int) ([]byte, error) {
	names, err := sortedNames(object)
	if err != nil {
		return nil, err
	}
	out = append(out, '{')
	for i, name := range names {
		if i > 0 {
			out = append(out, ',')
		}
		if out, err = jsontext.AppendQuote(out, name); err != nil {
			return nil, err
		}
		if out, err = appendJSON(append(out, ':'), object.Get(types.String(name)), depth+1); err != nil {
			return nil, err
		}
	}
	return append(out, '}'), nil
}
