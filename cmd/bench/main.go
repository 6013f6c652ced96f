// Command bench measures Countersign, alone and beside its peers, and reports in Markdown.
//
// Each system runs as its own process behind HTTP, on one Postgres with fsync
// on. A shared machine's speed drifts, so systems take turns and are compared
// round by round.
//
// Run it from this folder with "go run . --help". A mode is a field of commandLine, in a file of its own.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
)

// Each mode has the method Run(context.Context, *bench) error.
type commandLine struct {
	options
	Peers   peersMode   `cmd:"" default:"withargs" help:"Compare L2 and L1 commands with River, DBOS and the floor. This is the default."`
	AB      abMode      `cmd:"" name:"ab" help:"Compare the engine with another build of it."`
	Fill    fillMode    `cmd:"" help:"Fill the store in --data through the API. It carries on where it stopped."`
	Scale   scaleMode   `cmd:"" help:"Measure the store in --data: start, queries of old ids, throughput beside an empty store, memory and a soak."`
	Slow    slowMode    `cmd:"" set:"duration=10s" help:"Put many clients in front of a slow downstream."`
	Nodes   nodesMode   `cmd:"" help:"Compare two nodes on an outside NATS server with one."`
	Log     logMode     `cmd:"" help:"Measure the capacity of one log, with no engine around it."`
	Turns   turnsMode   `cmd:"" help:"Time agent turns and open streams."`
	Gateway gatewayMode `cmd:"" help:"Time model calls of many shapes."`
	MCP     mcpMode     `cmd:"" name:"mcp" help:"Compare a read and a confirmed write over MCP with their HTTP forms, and time a search."`
}

type options struct {
	Binary   string `type:"existingfile" placeholder:"FILE" help:"The countersign executable. By default ../countersign is built."`
	Database string `placeholder:"URL" help:"A Postgres on this machine that may create databases. By default one is started."`
	Data     string `type:"path" placeholder:"DIR" help:"Where fill keeps its store, and the Postgres that was started for it."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	var err error
	if spec, isChild := os.LookupEnv(childVariable); isChild {
		err = serveChild(ctx, spec)
	} else {
		err = run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	}
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func parse(args []string) (*kong.Context, options, error) {
	var line commandLine
	mode, err := kong.Must(&line, kong.Name("bench"), kong.ConfigureHelp(kong.HelpOptions{Compact: true})).Parse(args)
	return mode, line.options, err
}

// run writes the report to out, and each run's figures to progress.
func run(ctx context.Context, args []string, out, progress io.Writer) (err error) {
	mode, opts, err := parse(args)
	if err != nil {
		return err
	}
	b := &bench{options: opts, out: out, progress: progress}
	defer func() { err = errors.Join(err, b.close()) }()
	if err := b.open(ctx); err != nil {
		return err
	}
	mode.BindTo(ctx, (*context.Context)(nil))
	return mode.Run(b)
}
