package display

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/countersign-engine/countersign/contracts"
)

// widest bounds a value in the short form, in characters.
const widest = 160

// details and content are what the short form shows of a step.
type details struct {
	Tool, Risk, State, Verdict, Operation, Code, Source, Channel string

	By   struct{ Client, DeviceID string }
	Call struct {
		Delivery, Cause string
		Status          int
		DurationMs      int
	}
}

type content struct {
	User, Subject, Summary, Reason, Detail, Operator, Evidence, Answer, Fault string

	Arguments, Result json.RawMessage
}

// Steps writes the short form of each step: a line, and under it whatever content it came with.
func Steps(w io.Writer, steps []contracts.Step) error {
	for _, step := range steps {
		var d details
		if err := json.Unmarshal(step.Details, &d); err != nil {
			return err
		}
		heading := fmt.Sprintf("%5d  %s  %-12s  %-21s", step.Position, step.At.Format("2006-01-02T15:04:05.000Z07:00"), step.Kind, step.Type)
		Printf(w, "%s  %s", heading, d.words(step.CommandID))
		if err := writeContent(w, step); err != nil {
			return err
		}
	}
	return nil
}

func (d details) words(commandID string) string {
	words := []string{
		commandID[:min(8, len(commandID))], d.State, d.Operation, d.Code, d.Tool, d.Risk, d.Verdict, labelled("source", d.Source),
		labelled("client", d.By.Client), labelled("device", d.By.DeviceID), labelled("channel", d.Channel), d.Call.Cause,
	}
	if d.Call.Status != 0 {
		words = append(words, fmt.Sprintf("status=%d", d.Call.Status))
	}
	if d.Call.Delivery != "" {
		words = append(words, fmt.Sprintf("took=%dms", d.Call.DurationMs))
	}
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
}

func labelled(label, value string) string {
	if value == "" {
		return ""
	}
	return label + "=" + value
}

func writeContent(w io.Writer, step contracts.Step) error {
	if step.Erased {
		Printf(w, "%7s(its content has been erased)", "")
	}
	if step.Content == nil {
		return nil
	}
	var c content
	if err := json.Unmarshal(step.Content, &c); err != nil {
		return err
	}
	if c.Subject == c.User {
		c.Subject = ""
	}
	for _, field := range [][2]string{
		{"user", c.User}, {"subject", c.Subject}, {"arguments", string(c.Arguments)}, {"summary", c.Summary}, {"reason", c.Reason},
		{"detail", c.Detail}, {"operator", c.Operator}, {"evidence", c.Evidence}, {"answer", c.Answer}, {"fault", c.Fault},
		{"result", string(c.Result)},
	} {
		if value := []rune(field[1]); len(value) > widest {
			Printf(w, "%7s%s: %s…", "", field[0], string(value[:widest]))
		} else if len(value) > 0 {
			Printf(w, "%7s%s: %s", "", field[0], field[1])
		}
	}
	return nil
}
