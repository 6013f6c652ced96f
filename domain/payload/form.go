package payload

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign-engine/countersign/domain/expression"
)

// EncodeForm writes a map as a form or a query. A list repeats its field, and null leaves it out.
func EncodeForm(fields expression.Node, charset Charset) (string, error) {
	if fields.Shape != expression.Mapping {
		return "", errors.New("must give a map")
	}
	var pairs []string
	for _, field := range fields.Children {
		for _, value := range occurrences(field) {
			if value.Shape != expression.Leaf {
				return "", fmt.Errorf("the field %q must be a string, a number, a boolean or a list of those", field.Name)
			}
			pair, err := Pair(field.Name, value.Text, charset)
			if err != nil {
				return "", err
			}
			pairs = append(pairs, pair)
		}
	}
	return strings.Join(pairs, "&"), nil
}

// Pair writes one field of a form or a query.
func Pair(name, value string, charset Charset) (string, error) {
	escapedName, err := charset.Escape(name)
	if err != nil {
		return "", err
	}
	escapedValue, err := charset.Escape(value)
	if err != nil {
		return "", fmt.Errorf("the field %q %w", name, err)
	}
	return escapedName + "=" + escapedValue, nil
}

// occurrences lists the values under which a member's name is written.
func occurrences(member expression.Node) []expression.Node {
	switch member.Shape {
	case expression.Nothing:
		return nil
	case expression.Sequence:
		return member.Children
	default:
		return []expression.Node{member}
	}
}

func parseForm(text []byte, charset Charset) (jsontext.Value, bool) {
	var form element
	for pair := range strings.SplitSeq(strings.TrimSpace(string(text)), "&") {
		name, value, isPair := strings.Cut(pair, "=")
		name, nameOK := unescapeField(name, charset)
		value, valueOK := unescapeField(value, charset)
		if pair != "" && (!isPair || !nameOK || !valueOK) {
			return nil, false
		}
		if pair != "" {
			form.add(name, &element{text: []byte(value)})
		}
	}
	return form.appendJSON(nil), true
}

// unescapeField leaves alone a field with characters beyond ASCII, which were decoded with the rest of the answer.
func unescapeField(field string, charset Charset) (string, bool) {
	raw, err := url.QueryUnescape(field)
	if !strings.ContainsFunc(field, func(r rune) bool { return r > '~' }) {
		raw = charset.Decode(raw)
	}
	return raw, err == nil
}
