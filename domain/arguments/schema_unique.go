package arguments

import (
	"encoding/json"
	"maps"
	"math/big"
	"net/url"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
)

// useLinearUniqueness replaces the library's uniqueItems at path. Its hash ignores signs and where lists end,
// so a caller could make every item collide and be compared with every other.
func useLinearUniqueness(compiler *jsonschema.Compiler, path []string) error {
	var pointer jsontext.Pointer
	for _, step := range path {
		pointer = pointer.AppendToken(step)
	}
	list, err := compiler.Compile(schemaURL + "#" + url.PathEscape(string(pointer)))
	if err == nil && list.UniqueItems {
		list.UniqueItems = false
		list.Extensions = append(list.Extensions, uniqueItems{})
	}
	return err
}

type uniqueItems struct{}

func (uniqueItems) Validate(ctx *jsonschema.ValidatorContext, value any) {
	items, _ := value.([]any)
	seen := make(map[string]int, len(items))
	for i, item := range items {
		key := string(appendIdentity(nil, item))
		if first, repeated := seen[key]; repeated {
			ctx.AddError(&kind.UniqueItems{Duplicates: [2]int{first, i}})
			return
		}
		seen[key] = i
	}
}

// appendIdentity gives the same bytes exactly for values that JSON Schema calls equal, such as 1 and 1.0.
func appendIdentity(key []byte, value any) []byte {
	switch value := value.(type) {
	case map[string]any:
		key = append(key, '{')
		for _, name := range slices.Sorted(maps.Keys(value)) {
			key = appendIdentity(strconv.AppendQuote(key, name), value[name])
		}
	case []any:
		key = append(key, '[')
		for _, item := range value {
			key = appendIdentity(key, item)
		}
	case json.Number:
		exact, _ := new(big.Rat).SetString(string(value))
		key = append(key, exact.RatString()...)
	case string:
		key = strconv.AppendQuote(key, value)
	case bool:
		key = strconv.AppendBool(key, value)
	default:
		key = append(key, "null"...)
	}
	return append(key, ';')
}
