package catalog

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign-engine/countersign/domain/arguments"
)

type jsonReader struct {
	source  []byte
	decoder *jsontext.Decoder
	line    int
}

func readJSON(source []byte) (*node, error) {
	// newMap refuses repeated keys, and can name both lines.
	decoder := jsontext.NewDecoder(bytes.NewReader(source), jsontext.AllowDuplicateNames(true))
	return (&jsonReader{source, decoder, 1}).value()
}

func (r *jsonReader) next() (jsontext.Token, error) {
	start := r.decoder.InputOffset()
	token, err := r.decoder.ReadToken()
	r.line += bytes.Count(r.source[start:r.decoder.InputOffset()], []byte("\n"))
	switch {
	case err != nil:
		return token, errorAtLine(r.line, "the text is not well-formed JSON")
	case r.decoder.StackDepth() > arguments.MaxDepth:
		return token, errorTooDeep(r.line)
	}
	return token, nil
}

func (r *jsonReader) value() (*node, error) {
	token, err := r.next()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '{':
		return r.object(r.line)
	case '[':
		return r.array(r.line)
	case '"':
		return newScalar(kindText, r.line, token.String()), nil
	case '0':
		return newScalar(kindNumber, r.line, token.String()), nil
	case 't', 'f':
		return newScalar(kindBool, r.line, token.String()), nil
	default:
		return newScalar(kindNull, r.line, ""), nil
	}
}

func (r *jsonReader) object(line int) (*node, error) {
	var members []member
	for {
		token, err := r.next()
		if err != nil {
			return nil, err
		}
		if token.Kind() == '}' {
			return newMap(line, members)
		}
		m := member{key: token.String(), line: r.line}
		if m.value, err = r.value(); err != nil {
			return nil, err
		}
		members = append(members, m)
	}
}

func (r *jsonReader) array(line int) (*node, error) {
	var items []*node
	for r.decoder.PeekKind() != ']' {
		item, err := r.value()
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	if _, err := r.next(); err != nil {
		return nil, err
	}
	return newList(line, items)
}
