package projections

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// The wire types are written for the standard library, whose omitempty keeps an empty object or list.
var wireOptions = json.JoinOptions(jsonv1.OmitEmptyWithLegacySemantics(true), jsontext.AllowInvalidUTF8(true))

// Wire returns a value of a type in contracts as JSON. Any raw JSON in it has been checked on its way in.
func Wire[T any](value T) jsontext.Value {
	raw, err := json.Marshal(&value, wireOptions)
	if err != nil {
		panic("a public value cannot be written as JSON")
	}
	return raw
}
