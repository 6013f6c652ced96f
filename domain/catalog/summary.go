package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign-engine/countersign/domain/arguments"
	"github.com/countersign-engine/countersign/domain/expression"
)

// Summary words what a user is asked to confirm, on one line with no hidden characters.
// The arguments are canonical and have passed Input. An error can quote them.
func (t *Tool) Summary(args jsontext.Value, user, subject string) (text string, err error) {
	if t.summary == nil {
		text, err = t.defaultSummary(args, subject)
	} else {
		text, err = t.customSummary(args, user, subject)
	}
	if err != nil {
		return "", fmt.Errorf("summary of %s: %w", t.Name, err)
	}
	return reveal(text), nil
}

func (t *Tool) customSummary(args jsontext.Value, user, subject string) (string, error) {
	value, err := expression.JSON(args)
	if err != nil {
		return "", err
	}
	text, err := t.summary.Text(expression.Values{"args": value, "user": expression.Text(user), "subject": expression.Text(subject)})
	if err == nil && strings.TrimSpace(text) == "" {
		return "", errors.New("is empty, so there is nothing to confirm")
	}
	return text, err
}

// defaultSummary reads: Book an appointment for p1, with seats 2, slotId "s1".
func (t *Tool) defaultSummary(args jsontext.Value, subject string) (string, error) {
	tree, err := arguments.Decode(args)
	if err != nil {
		return "", err
	}
	var line strings.Builder
	line.WriteString(cmp.Or(strings.TrimRight(strings.Join(strings.Fields(t.Description), " "), ".。"), t.Name))
	if subject != "" {
		line.WriteString(" for ")
		writeName(&line, subject)
	}
	if members, _ := tree.(map[string]any); len(members) > 0 {
		line.WriteString(", with ")
		writeMembers(&line, members)
	}
	line.WriteByte('.')
	return line.String(), nil
}

// A schema's number is an int or a double by its value, so it is left to be checked when the expression runs.
var expressionTypes = map[string]expression.Type{
	"string":  expression.String,
	"boolean": expression.Bool,
	"integer": expression.Int,
	"array":   expression.List,
	"object":  expression.Object,
}

func (c *compiler) summary(source string, input *arguments.Schema, at position) *expression.Program {
	if source == "" || input == nil {
		return nil
	}
	program, err := expression.Compile(source, expression.String,
		argsVariable(input),
		expression.Variable{Name: "user", Type: expression.String},
		expression.Variable{Name: "subject", Type: expression.String},
	)
	if err != nil {
		c.failf(at, `%v (a summary is CEL over args, user and subject, such as '"Book " + args.slotId')`, err)
	}
	return program
}

func argsVariable(input *arguments.Schema) expression.Variable {
	args := expression.Variable{Name: "args", Type: expression.Object}
	if properties := input.Properties(); properties != nil {
		args.Fields = make(map[string]expression.Type, len(properties))
		for name, schemaType := range properties {
			args.Fields[name] = expressionTypes[schemaType]
		}
	}
	return args
}
