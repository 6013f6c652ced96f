// Command bench times a governed command on Countersign and on its peers.
//
// Each system runs as its own process behind HTTP, on one Postgres with fsync
// on. A command is a prepare request, then a confirm request that waits for the
// stored result of one POST to a loopback stub. A shared machine's speed
// drifts, so the systems take turns and are compared round by round.
//
// With --turns, it times the parts of a conversation instead, and with
// --gateway model calls of many shapes. With --mcp, it sets calls over MCP beside their HTTP forms.
//
// Run it from this folder with "go run .". To add a system or a scenario,
// describe it in a file of its own and list it in systems.go.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	var err error
	if spec, isPeer := os.LookupEnv(peerVariable); isPeer {
		err = servePeer(ctx, spec)
	} else {
		err = run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	}
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// run writes the Markdown report to out, and each run's figures to progress.
func run(ctx context.Context, args []string, out, progress io.Writer) (err error) {
	opts, err := parseOptions(args, progress)
	if err != nil {
		return err
	}
	b, err := openBench(ctx, opts, progress)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.close()) }()

	if opts.mcp {
		return b.compareMCP(ctx, out)
	}
	if opts.turns {
		return b.timeTurns(ctx, out)
	}
	if opts.gateway {
		return b.timeGateway(ctx, out)
	}
	var last comparison
	writeSetup(out, b)
	for _, clients := range opts.clients {
		if last, err = b.compare(ctx, clients); err != nil {
			return err
		}
		writeComparison(out, last)
	}
	return last.require(opts.minRatio)
}
