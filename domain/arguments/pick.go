package arguments

import (
	"maps"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Pick returns, in canonical form, the members of an object that the schema admits. Its error is an *Error.
func Pick(object jsontext.Value, schema *Schema) (jsontext.Value, error) {
	var members map[string]jsontext.Value
	if json.Unmarshal(object, &members) != nil || members == nil {
		return nil, &Error{Reason: "must be a JSON object"}
	}
	if named := schema.Properties(); named != nil {
		maps.DeleteFunc(members, func(name string, _ jsontext.Value) bool {
			_, ok := named[name]
			return !ok
		})
	}
	raw, err := json.Marshal(members)
	if err != nil {
		return nil, &Error{Reason: reasonMalformed}
	}
	return Canonical(raw)
}
