package catalog

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign-engine/countersign/domain/arguments"
	"github.com/countersign-engine/countersign/domain/expression"
)

// Inputs are what every expression of a tool can read.
type Inputs struct {
	// Arguments and Attributes are canonical. Attributes may be nil.
	Arguments, Attributes    jsontext.Value
	User, Subject, CommandID string
}

var noAttributes = expression.Texts(nil)

// Values gives the inputs to expressions. The caller may add to them.
func (in Inputs) Values() (expression.Values, error) {
	args, err := expression.JSON(in.Arguments)
	if err != nil {
		return nil, err
	}
	attributes := noAttributes
	if in.Attributes != nil {
		attributes, err = expression.JSON(in.Attributes)
	}
	return expression.Values{
		"args": args, "attributes": attributes,
		"user": expression.Text(in.User), "subject": expression.Text(in.Subject), "commandId": expression.Text(in.CommandID),
	}, err
}

var (
	commandIDVariable = expression.Variable{Name: "commandId", Type: expression.String}
	personVariables   = []expression.Variable{
		{Name: "user", Type: expression.String}, {Name: "subject", Type: expression.String}, {Name: "attributes", Type: expression.Object},
	}
)

// inputVariables declares the inputs but for commandId, which not every expression may read. With no schema,
// args may have any field.
func inputVariables(input *arguments.Schema, more ...expression.Variable) []expression.Variable {
	return slices.Concat([]expression.Variable{argsVariable(input)}, personVariables, more)
}

// A schema's number is an int or a double by its value, so it is left to be checked when the expression runs.
var expressionTypes = map[string]expression.Type{
	"string":  expression.String,
	"boolean": expression.Bool,
	"integer": expression.Int,
	"array":   expression.List,
	"object":  expression.Object,
}

func argsVariable(input *arguments.Schema) expression.Variable {
	args := expression.Variable{Name: "args", Type: expression.Object}
	if input != nil && input.Properties() != nil {
		args.Fields = map[string]expression.Type{}
		for name, schemaType := range input.Properties() {
			args.Fields[name] = expressionTypes[schemaType]
		}
	}
	return args
}

// expression compiles what is written at a position, or returns nil if nothing is.
func (c *compiler) expression(source string, at position, want expression.Type, variables []expression.Variable) *expression.Program {
	if source == "" {
		return nil
	}
	program, err := expression.Compile(source, want, variables...)
	if err != nil {
		c.failf(at, "%v", err)
	}
	return program
}
