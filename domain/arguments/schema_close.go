package arguments

import (
	"fmt"
	"maps"
	"slices"
)

// described holds the places inside one value, such as properties/address, that some subschema already closes.
type described map[[2]string]bool

func place(steps []string) (p [2]string) {
	copy(p[:], steps)
	return p
}

// close rewrites the schema so that every object refuses the properties that nothing names.
//
// A value is closed once, where it is introduced, and not in the allOf, oneOf or $ref parts that describe it
// together: each part would refuse the others' properties. Conditions (if, not, contains) are left as written.
func (d *document) close() error {
	if err := d.closeValue(d.root, nil); err != nil {
		return err
	}
	for steps, definition := range d.root.children("$defs") {
		if err := d.closeInside(definition, steps, described{}); err != nil {
			return err
		}
	}
	return nil
}

func (d *document) closeValue(s subschema, path []string) error {
	if s.has("const", "enum") {
		return nil
	}
	if err := d.closeInside(s, path, described{}); err != nil {
		return err
	}
	if s.has("type") && s.admits("array") && !s.composed() && !s.has("items", "unevaluatedItems", "contains") {
		s["items"] = map[string]any{"additionalProperties": false}
	}
	switch {
	case !s.admits("object") || s.has("additionalProperties", "unevaluatedProperties"):
		return nil
	case s.composed():
		s["unevaluatedProperties"] = false
		return nil
	default:
		s["additionalProperties"] = false
		return checkRequired(s, path)
	}
}

// closeInside closes the values inside the one that s describes. The first description of each closes it,
// and a later one, such as a further requirement under then, only narrows it.
func (d *document) closeInside(s subschema, path []string, seen described) error {
	d.noteReferenced(s, seen)
	for steps, child := range s.children(keywordsDescending...) {
		// true and {} say in so many words that any value will do.
		if len(child) == 0 || seen[place(steps)] {
			continue
		}
		seen[place(steps)] = true
		if err := d.closeValue(child, slices.Concat(path, steps)); err != nil {
			return err
		}
	}
	for steps, part := range s.children("allOf") {
		if err := d.closeInside(part, slices.Concat(path, steps), seen); err != nil {
			return err
		}
	}
	for steps, branch := range s.children(keywordsBranching...) {
		if err := d.closeInside(branch, slices.Concat(path, steps), maps.Clone(seen)); err != nil {
			return err
		}
	}
	return nil
}

// noteReferenced counts a definition's descriptions as the first, because it is shared and is always closed inside.
func (d *document) noteReferenced(s subschema, seen described) {
	_, target, found := d.target(s)
	if !found {
		return
	}
	for _, part := range d.parts(target, "allOf") {
		for steps, child := range part.children(keywordsDescending...) {
			if len(child) > 0 {
				seen[place(steps)] = true
			}
		}
	}
}

// parts lists s and all that it reaches through $ref and the given keywords.
func (d *document) parts(s subschema, keywords ...string) []subschema {
	parts := []subschema{s}
	if _, target, found := d.target(s); found {
		parts = append(parts, d.parts(target, keywords...)...)
	}
	for _, child := range s.children(keywords...) {
		parts = append(parts, d.parts(child, keywords...)...)
	}
	return parts
}

func checkRequired(s subschema, path []string) error {
	required, _ := s["required"].([]any)
	for _, entry := range required {
		name, isText := entry.(string)
		if isText && !s.has("patternProperties") && !asSubschema(s["properties"]).has(name) {
			return schemaError(path, "required", fmt.Sprintf("names %q, which is not under properties, so no value could pass; add it there", name))
		}
	}
	return nil
}

func (d *document) topLevel() map[string]string {
	types := map[string]string{}
	for _, part := range d.parts(d.root, append([]string{"allOf", "if"}, keywordsBranching...)...) {
		if part.admitsUnnamed() {
			return nil
		}
		for name := range asSubschema(part["properties"]) {
			types[name] = ""
		}
	}
	for steps, property := range d.root.children("properties") {
		types[steps[1]], _ = property["type"].(string)
	}
	return types
}

func (s subschema) admitsUnnamed() bool {
	opens := func(keyword string) bool { return s.has(keyword) && s[keyword] != false }
	return s.has("patternProperties", "const", "enum") || opens("additionalProperties") || opens("unevaluatedProperties")
}
