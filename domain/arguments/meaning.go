package arguments

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Meaning gives the same text for canonical values that differ only in how a number is written, such as 1 and 1.0.
func Meaning(canonical jsontext.Value) (string, error) {
	value, err := Decode(canonical)
	return string(appendIdentity(make([]byte, 0, len(canonical)+16), value)), err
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
		key = appendNumber(key, string(value))
	case string:
		key = strconv.AppendQuote(key, value)
	case bool:
		key = strconv.AppendBool(key, value)
	default:
		key = append(key, "null"...)
	}
	return append(key, ';')
}

// appendNumber writes a number's significant digits and their exponent, which never takes much more room than the literal.
func appendNumber(key []byte, literal string) []byte {
	mantissa, power, _ := strings.Cut(strings.ToLower(literal), "e")
	exponent, _ := strconv.Atoi(power) // Canonical has bounded it, and none means 0.
	mantissa, negative := strings.CutPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	significant := strings.TrimRight(digits, "0")
	if significant == "" {
		return append(key, '0')
	}
	if negative {
		key = append(key, '-')
	}
	return strconv.AppendInt(append(append(key, significant...), 'e'), int64(exponent-len(fraction)+len(digits)-len(significant)), 10)
}
