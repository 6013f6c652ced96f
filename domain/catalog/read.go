package catalog

import (
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign-engine/countersign/domain/textfile"
)

// MaxSize bounds a catalog in bytes, both as written and as published.
const MaxSize = 1 << 20

// read takes JSON with a JSON parser, so that a published catalog never depends on how YAML treats an escape.
func read(source []byte) (*node, error) {
	if len(source) > MaxSize {
		return nil, errorAtLine(1, "the catalog is over 1 MiB; share repeated parts with YAML anchors, or remove some")
	}
	text := textfile.Plain(string(source))
	if err := checkCharacters(text); err != nil {
		return nil, err
	}
	if value := jsontext.Value(text); value.IsValid(jsontext.AllowDuplicateNames(true)) {
		return readJSON(value)
	}
	return readYAML(text)
}

func checkCharacters(text string) error {
	number := 0
	for line := range strings.Lines(text) {
		number++
		if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			return errorAtLine(number, "the text is not valid UTF-8; save the file as UTF-8")
		}
		if strings.ContainsFunc(line, func(r rune) bool { return r < ' ' && r != '\t' && r != '\n' }) {
			return errorAtLine(number, "the line holds a control character; remove it")
		}
	}
	return nil
}
