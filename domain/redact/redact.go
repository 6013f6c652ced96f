// Package redact hides known secrets in text, also where JSON, a URL or XML has escaped some of their characters.
package redact

import (
	"bytes"
	"html"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// Mark stands where a secret was.
const Mark = "[redacted]"

// Secrets are the texts to hide, the longest first, so that one that holds another is hidden whole.
type Secrets []string

// With returns the secrets and some more, and leaves the receiver as it is.
func (s Secrets) With(more ...string) Secrets {
	all := slices.DeleteFunc(slices.Concat(s, more), func(secret string) bool { return secret == "" })
	slices.SortStableFunc(all, func(a, b string) int { return len(b) - len(a) })
	return all
}

// Text replaces each secret with Mark.
func (s Secrets) Text(text string) string {
	for _, secret := range s {
		if text = strings.ReplaceAll(text, secret, Mark); strings.ContainsAny(text, escapeStarts) {
			text = replaceEscaped(text, secret)
		}
	}
	return text
}

// JSON replaces each secret in a valid JSON value, and keeps it valid. A number that holds one becomes a string.
func (s Secrets) JSON(value jsontext.Value) jsontext.Value {
	if len(s) == 0 || s.Text(string(value)) == string(value) {
		return value
	}
	var out bytes.Buffer
	decoder, encoder := jsontext.NewDecoder(bytes.NewReader(value)), jsontext.NewEncoder(&out)
	for out.Len() == 0 || encoder.StackDepth() > 0 {
		token, err := decoder.ReadToken()
		if err != nil || encoder.WriteToken(s.token(token)) != nil {
			// Two names have become the same.
			return jsontext.Value(strconv.Quote(Mark))
		}
	}
	return bytes.TrimSpace(out.Bytes())
}

func (s Secrets) token(token jsontext.Token) jsontext.Token {
	if kind := token.Kind(); kind == '"' || kind == '0' {
		if hidden := s.Text(token.String()); hidden != token.String() {
			return jsontext.String(hidden)
		}
	}
	return token
}

const escapeStarts = `\%&+`

func replaceEscaped(text, secret string) string {
	var out strings.Builder
	copied := 0
	for i := 0; i < len(text); i++ {
		if length := match(text[i:], secret); length > 0 {
			out.WriteString(text[copied:i] + Mark)
			copied = i + length
			i = copied - 1
		}
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

// match returns the length of the secret's spelling at the start of text, or 0.
// A secret can itself hold what looks like an escape, so each kind of escape is also tried alone.
func match(text, secret string) int {
	if text[0] != secret[0] && strings.IndexByte(escapeStarts, text[0]) < 0 {
		return 0
	}
	for _, starts := range [...]string{escapeStarts, `\`, "%+", "&"} {
		if length := matchWith(text, secret, starts); length > 0 {
			return length
		}
	}
	return 0
}

func matchWith(text, secret, starts string) int {
	rest := text
	for secret != "" {
		if rest == "" {
			return 0
		}
		if meant, length := unescape(rest); length > 0 && strings.IndexByte(starts, rest[0]) >= 0 && strings.HasPrefix(secret, meant) {
			rest, secret = rest[length:], secret[len(meant):]
		} else if rest[0] == secret[0] {
			rest, secret = rest[1:], secret[1:]
		} else {
			return 0
		}
	}
	return len(text) - len(rest)
}

// unescape reads one escape at the start of text. Its length is 0 if there is none.
func unescape(text string) (meant string, length int) {
	switch text[0] {
	case '+':
		return " ", 1
	case '%':
		if meant, err := url.PathUnescape(text[:min(3, len(text))]); err == nil {
			return meant, 3
		}
	case '&':
		const longest = len("&#x10FFFF;")
		if end := strings.IndexByte(text[:min(longest, len(text))], ';'); end > 0 {
			return html.UnescapeString(text[:end+1]), end + 1
		}
	case '\\':
		return unescapeJSON(text)
	}
	return "", 0
}

func unescapeJSON(text string) (meant string, length int) {
	// An escape has two characters, or six, or twelve for a surrogate pair.
	for _, length := range [...]int{2, 6, 12} {
		if length > len(text) || length > 2 && text[1] != 'u' {
			break
		}
		if meant, err := jsontext.AppendUnquote(nil, `"`+text[:length]+`"`); err == nil && utf8.Valid(meant) {
			return string(meant), length
		}
	}
	return "", 0
}
