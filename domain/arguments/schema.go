package arguments

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

const schemaURL = "schema:///input"

// Schema is a compiled JSON Schema (2020-12) for a tool's arguments. It is safe for concurrent use.
type Schema struct {
	compiled   *jsonschema.Schema
	enforced   jsontext.Value
	properties map[string]string
}

// SchemaError says what is wrong with a schema.
type SchemaError struct {
	// Path holds the keys and list indexes that lead to the fault.
	Path   []string
	Reason string
}

func (e *SchemaError) Error() string {
	field := ""
	for _, step := range e.Path {
		field = JoinField(field, step)
	}
	return (&Error{field, e.Reason}).Error()
}

// CompileSchema compiles a schema whose objects refuse unknown properties unless it says otherwise.
// It asserts formats and loads nothing. Its error is a *SchemaError.
func CompileSchema(raw []byte) (*Schema, error) {
	root, err := readSchema(raw)
	if err != nil {
		return nil, err
	}
	document, err := inspect(root)
	if err != nil {
		return nil, err
	}
	if err := document.close(); err != nil {
		return nil, err
	}
	compiled, err := document.compile()
	if err != nil {
		return nil, err
	}
	enforced, err := encodeSchema(root)
	if err != nil {
		return nil, &SchemaError{Reason: err.Error()}
	}
	return &Schema{compiled, enforced, document.topLevel()}, nil
}

// Validate checks the output of Canonical. Its error is an *Error, and the same one for the same input.
func (s *Schema) Validate(canonical jsontext.Value) error {
	value, err := decode(canonical, rules{boundNumbers: true})
	if err != nil {
		return err
	}
	if failure, ok := errors.AsType[*jsonschema.ValidationError](s.compiled.Validate(value)); ok {
		f := chiefFault(failure)
		return &Error{fieldIn(value, f.path), f.reason}
	}
	return nil
}

// JSON returns the schema as it is enforced, with its objects closed. The caller must not change it.
func (s *Schema) JSON() jsontext.Value { return s.enforced }

// Properties maps each top-level property to its JSON Schema type, or to "" if it has no single one.
// It is nil when the schema admits properties that it does not name. The caller must not change it.
func (s *Schema) Properties() map[string]string { return s.properties }

func readSchema(raw []byte) (subschema, error) {
	canonical, err := Canonical(raw)
	if err != nil {
		return nil, &SchemaError{Reason: err.Error()}
	}
	tree, err := Decode(canonical)
	if err != nil {
		return nil, &SchemaError{Reason: err.Error()}
	}
	root := asSubschema(tree)
	if !root.admits("object") {
		return nil, &SchemaError{[]string{"type"}, "must be object, since arguments are always an object"}
	}
	return root, nil
}

func encodeSchema(root subschema) (jsontext.Value, error) {
	raw, err := json.Marshal(root)
	if err != nil {
		return nil, err
	}
	return Canonical(raw)
}

func (d *document) compile() (*jsonschema.Schema, error) {
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020)
	compiler.AssertFormat()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	if err := compiler.AddResource(schemaURL, map[string]any(d.root)); err != nil {
		return nil, explainSchema(err)
	}
	compiled, err := compiler.Compile(schemaURL)
	if err != nil {
		return nil, explainSchema(err)
	}
	for _, path := range d.uniqueLists {
		if err := useLinearUniqueness(compiler, path); err != nil {
			return nil, explainSchema(err)
		}
	}
	return compiled, nil
}

func explainSchema(err error) *SchemaError {
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		if failure, ok := errors.AsType[*jsonschema.ValidationError](invalid.Err); ok {
			f := chiefFault(failure)
			return &SchemaError{f.path, f.reason}
		}
	}
	return &SchemaError{Reason: strings.Join(strings.Fields(err.Error()), " ")}
}
