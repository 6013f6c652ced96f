package payload

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/countersign-engine/countersign/domain/expression"
)

// The keys of a map that are not child elements.
const (
	attributePrefix = "@"
	textKey         = "#text"
)

var xmlName = regexp.MustCompile(`^([\pL_][\pL\pN_.-]*:)?[\pL_][\pL\pN_.-]*$`)

// EncodeXML writes a map of one key as a document. It is still in UTF-8, and declares the charset that it is to go in.
func EncodeXML(document expression.Node, charset Charset) ([]byte, error) {
	if document.Given || document.Shape != expression.Mapping || len(document.Children) != 1 ||
		document.Children[0].Shape == expression.Nothing || document.Children[0].Shape == expression.Sequence {
		return nil, errors.New("must give a map with one key, the root element")
	}
	out := bytes.NewBufferString(`<?xml version="1.0" encoding="` + charset.Name() + `"?>`)
	err := writeElement(out, document.Children[0].Name, document.Children[0])
	return out.Bytes(), err
}

func writeElement(out *bytes.Buffer, name string, content expression.Node) error {
	switch {
	case !xmlName.MatchString(name):
		return fmt.Errorf("%q is not a name that XML allows", name)
	case content.Given:
		return fmt.Errorf("<%s> is given a whole object, which would choose its own elements; spell out its fields", name)
	case content.Shape == expression.Sequence:
		return fmt.Errorf("<%s> is given a list of lists", name)
	}
	out.WriteString("<" + name)
	if err := writeAttributes(out, content.Children); err != nil {
		return err
	}
	out.WriteByte('>')
	err := writeContent(out, name, content)
	out.WriteString("</" + name + ">")
	return err
}

func writeAttributes(out *bytes.Buffer, members []expression.Node) error {
	for _, member := range members {
		name, isAttribute := strings.CutPrefix(member.Name, attributePrefix)
		if !isAttribute || member.Shape == expression.Nothing {
			continue
		}
		if !xmlName.MatchString(name) {
			return fmt.Errorf("%q is not a name that XML allows", name)
		}
		out.WriteString(" " + name + `="`)
		if err := writeText(out, name, member); err != nil {
			return err
		}
		out.WriteByte('"')
	}
	return nil
}

func writeContent(out *bytes.Buffer, name string, content expression.Node) error {
	if content.Shape != expression.Mapping {
		return writeText(out, name, content)
	}
	for _, member := range content.Children {
		if member.Name == textKey {
			if err := writeText(out, name, member); err != nil {
				return err
			}
		} else if !strings.HasPrefix(member.Name, attributePrefix) {
			for _, child := range occurrences(member) {
				if err := writeElement(out, member.Name, child); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// writeText refuses the characters that the library would replace.
func writeText(out *bytes.Buffer, name string, value expression.Node) error {
	if value.Shape != expression.Leaf && value.Shape != expression.Nothing {
		return fmt.Errorf("%s must be a string, a number or a boolean", name)
	}
	if strings.ContainsFunc(value.Text, func(r rune) bool { return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xFFFE || r == 0xFFFF }) {
		return fmt.Errorf("%s holds a character that XML lacks", name)
	}
	return xml.EscapeText(out, []byte(value.Text))
}
