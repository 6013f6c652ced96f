package arguments

import "github.com/go-json-experiment/json/jsontext"

// Meaning gives the same text for canonical values that differ only in how a number is written, such as 1 and 1.0.
func Meaning(canonical jsontext.Value) (string, error) {
	value, err := Decode(canonical)
	return string(appendIdentity(make([]byte, 0, len(canonical)+16), value)), err
}
