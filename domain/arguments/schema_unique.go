package arguments

import (
	"net/url"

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
