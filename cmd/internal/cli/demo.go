package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/countersign-engine/countersign/adapters/hospital"
	"github.com/countersign-engine/countersign/cmd/internal/demo"
)

type demoCommand struct {
	Listen string `placeholder:"ADDR" help:"The address of the HTTP API. By default 127.0.0.1:8080, or any free port with --once."`
	Data   string `placeholder:"DIR" help:"Keep the data in this folder. By default it is thrown away."`
	Once   bool   `help:"Exit after the booking."`
	JSON   bool   `help:"Skip the booking, and print the addresses and the client's secret as one line of JSON."`
	MCP    bool   `help:"Reach the hospital over MCP, and not over plain HTTP."`

	ModelURL string `placeholder:"URL" help:"An OpenAI-style API, such as https://models.example/v1. By default a rule-based stand-in plays the model."`
	Model    string `placeholder:"NAME" help:"The model to ask there."`
	ModelKey string `placeholder:"KEY" help:"Its key, if it needs one. The variable keeps it out of the process list."`
}

func (c *demoCommand) Validate() error {
	if c.Once && c.JSON {
		return errors.New("--json skips the booking that --once waits for; give only one of them")
	}
	return c.model().Check()
}

func (c *demoCommand) model() demo.Model {
	return demo.Model{URL: strings.TrimSpace(c.ModelURL), Name: strings.TrimSpace(c.Model), Key: strings.TrimSpace(c.ModelKey)}
}

func (c *demoCommand) Run(ctx context.Context) error {
	// Dying of a closed pipe, as under head, would leave the throw-away folder behind.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	if c.Once {
		return c.run(ctx)
	}
	return unlessStopped(ctx, c.run(ctx))
}

func (c *demoCommand) run(ctx context.Context) (err error) {
	if c.Data == "" {
		if c.Data, err = os.MkdirTemp("", "countersign-demo-"); err != nil {
			return err
		}
		defer os.RemoveAll(c.Data)
	}
	listen := "127.0.0.1:8080"
	if c.Once {
		listen = "127.0.0.1:0"
	}
	source := hospital.Catalog
	if c.MCP {
		source = hospital.CatalogOverMCP()
	}
	running, err := demo.Start(ctx, cmp.Or(c.Listen, listen), c.Data, source, c.model(), newLogger(slog.LevelError))
	if err != nil {
		return err
	}
	defer running.Stop()
	if err := c.present(ctx, running); err != nil || c.Once {
		return err
	}
	<-ctx.Done()
	return nil
}

func (c *demoCommand) present(ctx context.Context, running *demo.Demo) error {
	if c.JSON {
		return json.NewEncoder(os.Stdout).Encode(running)
	}
	if err := running.Show(ctx, os.Stdout); err != nil || c.Once {
		return err
	}
	fmt.Print("\nStill serving; press Ctrl-C to stop. These links open signed in, so keep them to yourself:\n\n")
	fmt.Printf("  Book in the terminal page  %s\n", running.TerminalLink())
	fmt.Printf("  Replay it in the console   %s\n", running.ConsoleLink())
	fmt.Printf("\nThe hospital's ledger is at %s/ledger. To talk to the agent from another shell:\n\n", running.HospitalURL)
	fmt.Printf("  export COUNTERSIGN_URL=%s COUNTERSIGN_TOKEN=%s\n", running.URL, running.ClientSecret)
	fmt.Println("  countersign chat --user patient-2")
	return nil
}
