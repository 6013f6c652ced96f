// Package payload writes request bodies and reads answers as JSON, forms or XML, in the charset that a system uses.
package payload

import (
	"bytes"
	"mime"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign-engine/countersign/domain/arguments"
)

// Format is the syntax of a body.
type Format string

// The formats.
const (
	JSON Format = "json"
	Form Format = "form"
	XML  Format = "xml"
)

// MediaTypes gives every format its usual media type.
var MediaTypes = map[Format]string{JSON: "application/json", Form: "application/x-www-form-urlencoded", XML: "application/xml"}

// Dialect is how a system speaks where an answer does not say. Its zero value is JSON in UTF-8.
type Dialect struct {
	Format  Format
	Charset Charset
}

// ContentType labels a body in the dialect.
func (d Dialect) ContentType() string {
	if d.Format == JSON && d.Charset.IsUTF8() {
		return MediaTypes[JSON]
	}
	return MediaTypes[d.Format] + "; charset=" + d.Charset.Name()
}

// Answer is a body that has been turned into UTF-8. Bytes that mean nothing in its charset may remain.
type Answer struct {
	Text    []byte
	format  Format
	charset Charset
}

// Read decodes a body by the charset of its byte order mark, its content type or its XML declaration, and
// otherwise by the dialect's.
func (d Dialect) Read(contentType string, body []byte) Answer {
	mediaType, label := contentType, ""
	if contentType != MediaTypes[JSON] && contentType != "" {
		var parameters map[string]string
		mediaType, parameters, _ = mime.ParseMediaType(contentType) // A broken header declares nothing.
		label = parameters["charset"]
	}
	a := Answer{format: JSON, charset: d.Charset.unlessDeclared(label, declaredInXML(body))}
	a.Text = a.charset.decodeBody(body)
	switch start := bytes.TrimSpace(a.Text); {
	case bytes.HasPrefix(start, []byte("<")):
		if d.Format == XML || strings.HasSuffix(mediaType, "xml") || bytes.HasPrefix(start, []byte("<?xml")) {
			a.format = XML
		}
	case mediaType == MediaTypes[Form] && !bytes.HasPrefix(start, []byte("{")):
		a.format = Form
	}
	return a
}

// Value returns the answer as JSON. It is nil for a blank answer, and a string for one that cannot be parsed.
func (a Answer) Value() jsontext.Value {
	if len(bytes.TrimSpace(a.Text)) == 0 {
		return nil
	}
	if value, ok := a.parse(); ok {
		return value
	}
	// The only error is invalid UTF-8, which has been replaced.
	value, _ := jsontext.AppendQuote(nil, a.Text)
	return value
}

func (a Answer) parse() (jsontext.Value, bool) {
	switch a.format {
	case XML:
		return parseXML(a.Text)
	case Form:
		return parseForm(a.Text, a.charset)
	default:
		return arguments.Lenient(a.Text)
	}
}
