package arguments

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
)

const (
	dialect = "https://json-schema.org/draft/2020-12/schema"

	// maxSubschemas counts each $ref as a copy of its target, so it bounds the work done for one value.
	maxSubschemas = 5000
)

// A document is a schema that is known to use only real keywords and to be finite.
type document struct {
	root        subschema
	uniqueLists [][]string
	subschemas  int
	following   []string
}

func inspect(root subschema) (*document, error) {
	d := &document{root: root}
	return d, d.inspect(root, nil)
}

func (d *document) inspect(s subschema, path []string) error {
	if d.subschemas++; d.subschemas > maxSubschemas {
		return &SchemaError{Reason: fmt.Sprintf("has more than %d subschemas once every $ref is followed; simplify it", maxSubschemas)}
	}
	for _, keyword := range slices.Sorted(maps.Keys(s)) {
		if reason := keywordFault(keyword, s[keyword]); reason != "" {
			return schemaError(path, keyword, reason)
		}
	}
	for steps := range s.children("patternProperties") {
		if reason := patternFault(steps[1]); reason != "" {
			return &SchemaError{slices.Concat(path, steps), reason}
		}
	}
	if s["uniqueItems"] == true {
		d.uniqueLists = append(d.uniqueLists, path)
	}
	for steps, child := range s.children(keywordsNesting...) {
		if err := d.inspect(child, slices.Concat(path, steps)); err != nil {
			return err
		}
	}
	return d.inspectRef(s, path)
}

func (d *document) inspectRef(s subschema, path []string) error {
	if !s.has("$ref") {
		return nil
	}
	name, target, found := d.target(s)
	switch {
	case !found:
		return schemaError(path, "$ref", "must be #/$defs/NAME, naming an entry of this schema's top-level $defs; files and URLs are never loaded")
	case slices.Contains(d.following, name):
		return schemaError(path, "$ref", "refers back to itself, which can make validation take exponential time; write out the levels that you need")
	case insideCondition(path) && (target.admits("object") || target.admits("array")):
		return schemaError(path, "$ref", "under if, not or contains must name a schema whose type is neither object nor array; write the condition in place")
	}
	d.following = append(d.following, name)
	defer func() { d.following = d.following[:len(d.following)-1] }()
	return d.inspect(target, []string{"$defs", name})
}

// insideCondition finds the places where a shared, closed definition would change what is being asked.
func insideCondition(path []string) bool {
	for i := 0; i < len(path); i++ {
		switch {
		case path[i] == "if" || path[i] == "not" || path[i] == "contains":
			return true
		case slices.Contains(keywordsWithMap, path[i]):
			i++
		}
	}
	return false
}

func (d *document) target(s subschema) (name string, target subschema, found bool) {
	ref, _ := s["$ref"].(string)
	name, local := strings.CutPrefix(ref, "#/$defs/")
	value, defined := asSubschema(d.root["$defs"])[name]
	if !local || !defined || strings.ContainsAny(name, "/~%") {
		return "", nil, false
	}
	return name, asSubschema(value), true
}

func keywordFault(keyword string, value any) string {
	text, isText := value.(string)
	switch {
	case strings.HasPrefix(keyword, "x-"):
		return ""
	case !slices.Contains(keywords, keyword):
		return unknownKeyword(keyword)
	case keyword == "$schema" && strings.TrimSuffix(text, "#") != dialect:
		return "must be " + dialect + ", or be left out"
	case keyword == "type" && !namesTypes(value):
		return `must be object, array, string, integer, number, boolean or "null" in quotes, or a list of them`
	case keyword == "format" && !slices.Contains(formats, text):
		return "must be one of " + strings.Join(formats, ", ")
	case keyword == "pattern" && isText:
		return patternFault(text)
	case slices.Contains(keywordsCounting, keyword) && overflows(value):
		return "is too large to be a count; lower it, or leave it out"
	}
	return ""
}

func patternFault(pattern string) string {
	if _, err := regexp.Compile(pattern); err != nil {
		return fmt.Sprintf("must be an RE2 regular expression: %q", err)
	}
	return ""
}

// overflows finds the counts that the library would wrap around.
func overflows(value any) bool {
	literal, _ := value.(json.Number)
	nearest, _ := literal.Float64()
	return nearest >= math.MaxInt
}

func namesTypes(value any) bool {
	names, isList := value.([]any)
	if !isList {
		names = []any{value}
	}
	return !slices.ContainsFunc(names, func(name any) bool {
		text, _ := name.(string)
		return !slices.Contains(typeNames, text)
	})
}

func unknownKeyword(keyword string) string {
	for _, known := range keywords {
		if sortedLetters(known) == sortedLetters(keyword) {
			return "unknown keyword; did you mean " + known + "?"
		}
	}
	return "unknown or unsupported JSON Schema keyword; correct or remove it"
}

// sortedLetters makes words equal that differ only in case or by swapped letters.
func sortedLetters(word string) string {
	letters := []byte(strings.ToLower(word))
	slices.Sort(letters)
	return string(letters)
}

func schemaError(path []string, keyword, reason string) *SchemaError {
	return &SchemaError{slices.Concat(path, []string{keyword}), reason}
}
