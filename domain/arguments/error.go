// Package arguments is the one JSON parser, canonical form and schema check for what callers and tools send.
package arguments

import (
	"strconv"
	"strings"
	"unicode"
)

// Error says what is wrong with a JSON value and where. It never holds a value, so it is safe to show.
type Error struct {
	// Field is a path such as items[2].id, or empty for the whole value.
	Field  string
	Reason string
}

func (e *Error) Error() string {
	if e.Field == "" {
		return e.Reason
	}
	return e.Field + ": " + e.Reason
}

const maxNameInPath = 64

// JoinField appends a property name to a path. Names come from callers, so an odd one is quoted and a long one cut.
func JoinField(path, name string) string {
	if len(name) > maxNameInPath {
		name = strings.ToValidUTF8(name[:maxNameInPath], "") + "..."
	}
	if name == "" || strings.ContainsFunc(name, needsQuotes) {
		return path + "[" + strconv.QuoteToASCII(name) + "]"
	}
	if path == "" {
		return name
	}
	return path + "." + name
}

func needsQuotes(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-$", r)
}
