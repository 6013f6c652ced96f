package display

import (
	"io"
	"time"

	"github.com/countersign-engine/countersign/contracts"
)

// CommandList is a table of commands, with no content.
func CommandList(commands []contracts.Command) Table {
	return tableOf(commands, []field[contracts.Command]{
		words("command", func(c contracts.Command) string { return c.CommandID }),
		words("created", func(c contracts.Command) string { return c.CreatedAt.Format(time.RFC3339) }),
		words("state", func(c contracts.Command) string { return string(c.State) }),
		words("tool", func(c contracts.Command) string { return c.Tool }),
		words("trace", func(c contracts.Command) string { return c.TraceID }),
	})
}

// Command writes the fields that a command has, one to a line.
func Command(w io.Writer, c contracts.Command) {
	var code string
	if c.Error != nil {
		code = c.Error.Code
	}
	for _, line := range [][2]string{
		{"command", c.CommandID}, {"tool", c.Tool + " (" + c.Risk + ")"}, {"state", string(c.State)}, {"code", code}, {"message", c.Message},
		{"summary", c.Summary}, {"comment", c.Comment}, {"arguments", string(c.Arguments)}, {"result", string(c.Result)},
		{"created", c.CreatedAt.Format(time.RFC3339)}, {"undoes", c.Undoes}, {"undo", c.UndoCommandID}, {"trace", c.TraceID},
	} {
		if line[1] != "" {
			Printf(w, "%-10s %s", line[0], line[1])
		}
	}
}
