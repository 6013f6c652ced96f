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
func (t *Tool) Summary(in Inputs) (text string, err error) {
	if t.summary == nil {
		text, err = t.defaultSummary(in.Arguments, in.Subject)
	} else {
		text, err = t.customSummary(in)
	}
	if err != nil {
		return "", fmt.Errorf("summary of %s: %w", t.Name, err)
	}
	return text, nil
}

func (t *Tool) customSummary(in Inputs) (string, error) {
	values, err := in.Values()
	if err != nil {
		return "", err
	}
	return Summarise(t.summary, values)
}

// Summarise runs an expression that gives what a user confirms, and puts that on one line with no hidden characters.
func Summarise(program *expression.Program, values expression.Values) (string, error) {
	text, err := program.Text(values)
	if err == nil && strings.TrimSpace(text) == "" {
		return "", errors.New("is empty, so there is nothing to confirm")
	}
	return Reveal(text), err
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
	return Reveal(line.String()), nil
}

func (c *compiler) summary(source string, input *arguments.Schema, at position) *expression.Program {
	if source == "" || input == nil {
		return nil
	}
	program, err := expression.Compile(source, expression.String, inputVariables(input)...)
	if err != nil {
		c.failf(at, `%v (a summary is CEL over args, user, subject and attributes, such as '"Book " + args.slotId')`, err)
	}
	return program
}
