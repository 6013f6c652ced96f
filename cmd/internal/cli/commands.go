package cli

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/countersign-engine/countersign/cmd/internal/display"
	"github.com/countersign-engine/countersign/contracts"
)

type commandsCommands struct {
	List    listCommandsCommand `cmd:"" help:"List commands, newest first: a user's own, or with the scope operate the tenant's."`
	Show    showCommandCommand  `cmd:"" help:"Show one command."`
	Resolve resolveCommand      `cmd:"" help:"Settle an UNKNOWN command. Needs the scope operate."`
}

type commandOutput struct {
	JSON bool `help:"Print every field, as JSON."`
	serverFlags
}

func (o commandOutput) print(command contracts.Command, err error) error {
	if err != nil {
		return o.explain(err)
	}
	if o.JSON {
		return printJSON(command)
	}
	display.Command(os.Stdout, command)
	return nil
}

func stateOf(typed string) contracts.State { return contracts.State(strings.ToUpper(typed)) }

type listCommandsCommand struct {
	State string `help:"Only those in this state, such as UNKNOWN."`
	Limit uint   `default:"50" help:"At most this many. 0 lists them all."`
	commandOutput
}

func (c *listCommandsCommand) Run(ctx context.Context) error {
	all, limit := contracts.CommandList{Items: []contracts.Command{}}, int(c.Limit)
	err := eachPage(func(cursor string) (string, error) {
		page := contracts.Page{Cursor: cursor, Limit: contracts.MaxPageSize}
		if limit > 0 {
			page.Limit = min(page.Limit, limit-len(all.Items))
		}
		list, err := c.client().Commands(ctx, stateOf(c.State), page)
		if all.Items, all.NextCursor = append(all.Items, list.Items...), list.NextCursor; limit > 0 && len(all.Items) == limit {
			return "", err
		}
		return list.NextCursor, err
	})
	switch {
	case err != nil:
		return c.explain(err)
	case c.JSON:
		return printJSON(all)
	case len(all.Items) == 0:
		fmt.Println("There is no such command.")
		return nil
	}
	if display.CommandList(all.Items).Text(os.Stdout); all.NextCursor != "" {
		fmt.Fprintln(os.Stderr, "There are more; raise --limit.")
	}
	return nil
}

type showCommandCommand struct {
	ID string `arg:"" help:"The command's id."`
	commandOutput
}

func (c *showCommandCommand) Run(ctx context.Context) error {
	return c.print(c.client().Command(ctx, c.ID))
}

// resolveCommand takes no variable for what it decides, so that none left in a shell can settle a command.
type resolveCommand struct {
	ID       string `arg:"" help:"The command's id."`
	State    string `arg:"" help:"SUCCEEDED if the write took effect, or FAILED if it did not and never will."`
	Evidence string `arg:"" help:"How you know."`
	commandOutput
}

func (c *resolveCommand) Run(ctx context.Context) error {
	return c.print(c.client().Resolve(ctx, c.ID, contracts.ResolveRequest{State: stateOf(c.State), Evidence: c.Evidence}))
}
