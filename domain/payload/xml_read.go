package payload

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign-engine/countersign/domain/arguments"
)

// maxXMLDepth leaves room for the list that each level may become.
const maxXMLDepth = arguments.MaxDepth/2 - 1

// element is an XML element or a form. Its attributes count as children.
type element struct {
	text     []byte
	names    []string
	children map[string][]*element
}

func (e *element) add(name string, child *element) {
	if e.children == nil {
		e.children = map[string][]*element{}
	}
	name = string(bytes.ToValidUTF8([]byte(name), []byte("\uFFFD")))
	if e.children[name] == nil {
		e.names = append(e.names, name)
	}
	e.children[name] = append(e.children[name], child)
}

// parseXML refuses a DOCTYPE, so no entity is ever defined, let alone expanded or fetched.
func parseXML(text []byte) (jsontext.Value, bool) {
	decoder := xml.NewDecoder(bytes.NewReader(bytes.ToValidUTF8(bytes.TrimSpace(text), []byte("\uFFFD"))))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	document := new(element)
	for open := []*element{document}; len(open) <= maxXMLDepth+1; {
		token, err := decoder.Token()
		if err != nil {
			whole := errors.Is(err, io.EOF) && len(document.names) == 1 && len(document.children[document.names[0]]) == 1
			return document.appendJSON(nil), whole && len(bytes.TrimSpace(document.text)) == 0
		}
		switch parent := open[len(open)-1]; token := token.(type) {
		case xml.StartElement:
			child := opened(token)
			parent.add(token.Name.Local, child)
			open = append(open, child)
		case xml.EndElement:
			parent.text = bytes.TrimSpace(parent.text)
			open = open[:len(open)-1]
		case xml.CharData:
			if parent != document || len(bytes.TrimSpace(token)) > 0 {
				parent.text = append(parent.text, token...)
			}
		case xml.Directive:
			return nil, false
		}
	}
	return nil, false
}

func opened(start xml.StartElement) *element {
	e := new(element)
	for _, attribute := range start.Attr {
		if attribute.Name.Space != "xmlns" && attribute.Name.Local != "xmlns" {
			e.add(attributePrefix+attribute.Name.Local, &element{text: []byte(attribute.Value)})
		}
	}
	return e
}

func (e *element) appendJSON(out []byte) []byte {
	if len(e.names) == 0 {
		return appendText(out, e.text)
	}
	separator := byte('{')
	for _, name := range e.names {
		out = append(appendText(append(out, separator), []byte(name)), ':')
		out, separator = appendOccurrences(out, e.children[name]), ','
	}
	if len(e.text) > 0 {
		out = appendText(append(out, `,"`+textKey+`":`...), e.text)
	}
	return append(out, '}')
}

func appendOccurrences(out []byte, elements []*element) []byte {
	if len(elements) == 1 {
		return elements[0].appendJSON(out)
	}
	separator := byte('[')
	for _, e := range elements {
		out, separator = e.appendJSON(append(out, separator)), ','
	}
	return append(out, ']')
}

func appendText(out, text []byte) []byte {
	out, _ = jsontext.AppendQuote(out, text) // The only error is invalid UTF-8, which has been replaced.
	return out
}
