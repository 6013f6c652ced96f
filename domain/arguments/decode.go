package arguments

import (
	"encoding/json"

	"github.com/go-json-experiment/json/jsontext"
)

// Decode turns the output of Canonical or Lenient into map[string]any, []any, string, bool, nil and json.Number.
// Its error is an *Error.
func Decode(value jsontext.Value) (any, error) {
	return decode(value, rules{})
}

func decode(value jsontext.Value, r rules) (any, error) {
	s := openScanner(value, false)
	defer s.close()
	tree, err := s.tree(r)
	if err != nil {
		return nil, s.explain(err, value)
	}
	return tree, checkEnd(value[s.decoder.InputOffset():])
}

func (s *scanner) tree(r rules) (any, error) {
	token, err := s.decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '{':
		return s.object(r)
	case '[':
		return s.array(r)
	case '"':
		return token.String(), nil
	case '0':
		return number(token.String(), r)
	case 't', 'f':
		return token.Bool(), nil
	default:
		return nil, nil
	}
}

func number(literal string, r rules) (json.Number, error) {
	if r.boundNumbers && !bounded([]byte(literal)) {
		return "", errHugeNumber
	}
	return json.Number(literal), nil
}

func (s *scanner) object(r rules) (map[string]any, error) {
	members := map[string]any{}
	for {
		token, err := s.decoder.ReadToken()
		if err != nil || token.Kind() == '}' {
			return members, err
		}
		name := token.String()
		if members[name], err = s.tree(r); err != nil {
			return nil, err
		}
	}
}

func (s *scanner) array(r rules) ([]any, error) {
	items := []any{}
	for s.decoder.PeekKind() != ']' {
		item, err := s.tree(r)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	_, err := s.decoder.ReadToken()
	return items, err
}
