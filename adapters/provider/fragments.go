package provider

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// fragments decodes the JSON strings in which one text arrives. A server that cuts the text by bytes, or by
// UTF-16 units, can leave half a character in each of two strings.
type fragments struct {
	half []byte
}

// next returns the whole characters that the string completes. Any other kind of value is no text.
func (f *fragments) next(value jsontext.Value) string {
	if value.Kind() != '"' {
		return ""
	}
	if len(f.half) == 0 && unfinished(value[:len(value)-1]) == 0 {
		return textOf(value)
	}
	written := slices.Concat([]byte{'"'}, f.half, value[1:len(value)-1])
	whole := len(written) - unfinished(written)
	f.half = append(f.half[:0], written[whole:]...)
	return textOf(append(written[:whole], '"'))
}

// unfinished measures the half character at the end of a JSON string that lacks its closing quote.
func unfinished(written []byte) int {
	for n := 1; n < utf8.UTFMax && n <= len(written); n++ {
		if tail := written[len(written)-n:]; utf8.RuneStart(tail[0]) && !utf8.FullRune(tail) {
			return n
		}
	}
	const escape = len(`\ud83d`)
	if len(written) < escape {
		return 0
	}
	before, tail := written[:len(written)-escape], written[len(written)-escape:]
	highSurrogate := string(tail[:2]) == `\u` && tail[2]|0x20 == 'd' && bytes.IndexByte([]byte("89abAB"), tail[3]) >= 0
	if highSurrogate && (len(before)-len(bytes.TrimRight(before, `\`)))%2 == 0 {
		return escape
	}
	return 0
}

// textOf decodes a whole JSON string. Any other kind of value is no text.
func textOf(value jsontext.Value) string {
	if value.Kind() != '"' {
		return ""
	}
	text, _ := jsontext.AppendUnquote(make([]byte, 0, 64), value) // What is invalid has become U+FFFD.
	return string(text)
}

// present reports whether a value says anything.
func present(value jsontext.Value) bool {
	switch string(value) {
	case "", "null", "false", `""`, "{}":
		return false
	}
	return true
}
