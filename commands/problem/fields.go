package problem

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/countersign-engine/countersign/contracts"
)

// Name checks a field that names somebody or something. An empty value passes.
func Name(field, value string) error {
	if strings.ContainsFunc(value, unicode.IsControl) || strings.TrimSpace(value) != value || !utf8.ValidString(value) {
		return contracts.InvalidArgument(field, "must be text with no control characters, and no space at either end")
	}
	return Longest(field, value, contracts.MaxNameLength)
}

// Longest checks a field's length in characters.
func Longest(field, value string, length int) error {
	if len(value) > length && utf8.RuneCountInString(value) > length {
		return contracts.InvalidArgument(field, fmt.Sprintf("must be at most %d characters", length))
	}
	return nil
}

// Required checks that a field is not blank.
func Required(field, value string) error {
	if strings.TrimSpace(value) == "" {
		return contracts.InvalidArgument(field, "is required")
	}
	return nil
}

// Key checks an idempotency key.
func Key(key string) error {
	if key == "" {
		return contracts.NewProblem(contracts.CodeIdempotencyKeyRequired, "send an Idempotency-Key, and the same one again if you retry")
	}
	return Name("Idempotency-Key", key)
}
