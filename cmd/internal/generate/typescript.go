package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
)

// tsDocument is the part of the OpenAPI file that types come from.
type tsDocument struct {
	Components struct{ Schemas map[string]*tsSchema }
	Paths      map[string]map[string]tsOperation
}

type tsOperation struct {
	Summary     string
	RequestBody tsMessage
	Responses   map[string]tsMessage
}

type tsMessage struct {
	Content map[string]struct{ Schema *tsSchema }
	Frames  map[string]*tsSchema `json:"x-frames"`
}

type tsSchema struct {
	Ref                  string `json:"$ref"`
	Type, Description    string
	Enum, Required       []string
	Items                *tsSchema
	Properties           map[string]*tsSchema
	AdditionalProperties json.RawMessage
}

// typeScript declares the OpenAPI file's schemas, routes and frames.
func typeScript([]byte) ([]byte, error) {
	var document tsDocument
	text, err := openAPI(nil)
	if err = cmp.Or(err, json.Unmarshal(text, &document)); err != nil {
		return nil, err
	}
	var out strings.Builder
	out.WriteString("// Code generated from openapi.json by go generate. DO NOT EDIT.\n")
	for _, name := range sortedKeys(document.Components.Schemas) {
		schema := document.Components.Schemas[name]
		declare(&out, name, schema.Properties, schema.Required)
	}
	frames := map[string]*tsSchema{}
	out.WriteString("\nexport interface Routes {\n")
	for _, route := range sortedKeys(document.Paths) {
		for _, method := range sortedKeys(document.Paths[route]) {
			o := document.Paths[route][method]
			maps.Copy(frames, o.Responses["200"].Frames)
			fmt.Fprintf(&out, "%s  %q: { body: %s; answer: %s };\n", comment(o.Summary), strings.ToUpper(method)+" "+route,
				o.RequestBody.json().expression(), cmp.Or(o.Responses["200"].json(), o.Responses["201"].json(), o.Responses["202"].json()).expression())
		}
	}
	out.WriteString("}\n")
	declare(&out, "Frames", frames, sortedKeys(frames))
	return []byte(out.String()), nil
}

func declare(out *strings.Builder, name string, properties map[string]*tsSchema, required []string) {
	fmt.Fprintf(out, "\nexport interface %s {\n", name)
	for _, field := range sortedKeys(properties) {
		optional := "?"
		if slices.Contains(required, field) {
			optional = ""
		}
		fmt.Fprintf(out, "%s  %s%s: %s;\n", comment(properties[field].Description), field, optional, properties[field].expression())
	}
	out.WriteString("}\n")
}

func (m tsMessage) json() *tsSchema { return m.Content["application/json"].Schema }

func (s *tsSchema) expression() string {
	var values tsSchema
	switch {
	case s == nil:
		return "undefined"
	case s.Ref != "":
		return path.Base(s.Ref)
	case s.Enum != nil:
		quoted := make([]string, len(s.Enum))
		for i, value := range s.Enum {
			quoted[i] = strconv.Quote(value)
		}
		return strings.Join(quoted, " | ")
	case s.Type == "array":
		return "Array<" + s.Items.expression() + ">"
	case s.Type == "object" && json.Unmarshal(s.AdditionalProperties, &values) == nil:
		return "Record<string, " + values.expression() + ">"
	case s.Type == "integer":
		return "number"
	}
	return cmp.Or(s.Type, "unknown")
}

func comment(text string) string {
	if text == "" {
		return ""
	}
	return "  /** " + strings.ReplaceAll(text, "*/", "* /") + " */\n"
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
