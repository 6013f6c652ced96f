package arguments

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxDepth is how many levels of objects and arrays a value may have.
const MaxDepth = 64

// Left on, these would round every number through float64.
var exactNumbers = []jsontext.Options{jsontext.CanonicalizeRawInts(false), jsontext.CanonicalizeRawFloats(false)}

// Check reports an *Error unless raw is one well-formed JSON value: valid UTF-8, with no half surrogates,
// no repeated keys and at most maxDepth levels. It stops at the first fault.
func Check(raw []byte, maxDepth int) error {
	return scan(raw, rules{maxDepth: maxDepth})
}

// Canonical returns a copy of the object in raw with sorted keys, no spacing, minimal string escapes and
// number literals as written. Its error is an *Error.
func Canonical(raw []byte) (jsontext.Value, error) {
	if err := scan(raw, rules{maxDepth: MaxDepth, boundNumbers: true}); err != nil {
		return nil, err
	}
	if jsontext.Value(raw).Kind() != '{' {
		return nil, &Error{Reason: "must be a JSON object"}
	}
	value := jsontext.Value(bytes.Clone(raw))
	if err := value.Canonicalize(exactNumbers...); err != nil {
		return nil, &Error{Reason: reasonMalformed}
	}
	return value, nil
}

// Lenient returns an outside system's answer as compact, valid JSON with exact numbers. Broken text becomes U+FFFD,
// since a badly encoded name must not hide a write's outcome. Repeated keys are ambiguous, so they give false,
// as does anything that is not JSON or is deeper than MaxDepth.
func Lenient(raw []byte) (jsontext.Value, bool) {
	raw = bytes.TrimPrefix(raw, byteOrderMark)
	if scan(raw, rules{maxDepth: MaxDepth, allowBrokenText: true}) != nil {
		return nil, false
	}
	value := jsontext.Value(bytes.Clone(raw))
	if value.Format(jsontext.AllowInvalidUTF8(true)) != nil {
		return nil, false
	}
	return value, true
}
