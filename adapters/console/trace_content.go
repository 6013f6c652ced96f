package console

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// longestShown bounds one value on the page, in bytes. The API has it whole.
const longestShown = 32 << 10

// sealedText is content, or else the reason that there is none. It is zero where there never was any.
type sealedText struct {
	Text string
	Gap  string
}

func (v *traceView) sealed(text string) sealedText {
	switch {
	case text != "":
		return sealedText{Text: clipped(text)}
	case !v.Content:
		return sealedText{Gap: "Hidden"}
	case v.Erased:
		return sealedText{Gap: "Erased"}
	}
	return sealedText{}
}

func clipped(text string) string {
	if len(text) <= longestShown {
		return text
	}
	return fmt.Sprintf("%s… (%d more bytes; the API has all of it)", strings.ToValidUTF8(text[:longestShown], ""), len(text)-longestShown)
}

// readable gives a string as its text, and any other JSON indented, unless it is too long to be shown whole.
func readable(raw []byte) string {
	var text string
	if json.Unmarshal(raw, &text) == nil {
		return text
	}
	if value := jsontext.Value(bytes.Clone(raw)); len(raw) <= longestShown && value.Indent(jsontext.WithIndent("  ")) == nil {
		return string(value)
	}
	return string(raw)
}

type stepMember struct{ Name, Value string }

// membersOf is empty unless the JSON is an object. It keeps the object's order, and leaves out empty strings.
func membersOf(raw []byte) (members []stepMember) {
	decoder := jsontext.NewDecoder(bytes.NewReader(raw))
	if opening, err := decoder.ReadToken(); err != nil || opening.Kind() != '{' {
		return nil
	}
	for decoder.PeekKind() == '"' {
		token, _ := decoder.ReadToken() // A fault fails the next read too.
		name := token.String()
		value, err := decoder.ReadValue()
		if err != nil {
			break
		}
		if text := readable(value); text != "" {
			members = append(members, stepMember{name, clipped(text)})
		}
	}
	return members
}

// outlined gives an object a line for each member.
func outlined(raw []byte) string {
	var lines []string
	for _, member := range membersOf(raw) {
		lines = append(lines, member.Name+": "+member.Value)
	}
	return cmp.Or(strings.Join(lines, "\n"), string(raw))
}

func (l *stepLine) Members() []stepMember { return membersOf(l.Content) }

func (l *stepLine) Record() string { return readable(l.Details) }
