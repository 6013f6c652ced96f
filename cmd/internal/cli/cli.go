// Package cli is the command line of countersign.
package cli

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/countersign-engine/countersign/cmd/internal/display"
)

type commandLine struct {
	Serve   serveCommand `cmd:"" help:"Run the engine."`
	Demo    demoCommand  `cmd:"" help:"Run the engine with a demo hospital, and book an appointment."`
	Catalog struct {
		Check   checkCommand   `cmd:"" help:"Check a catalog file."`
		Publish publishCommand `cmd:"" help:"Put a catalog in force on every node. Needs the scope admin."`
	} `cmd:"" help:"Check or publish a catalog."`
	Trace    traceCommand    `cmd:"" help:"Print a trace. Needs the scope traces."`
	Verify   verifyCommand   `cmd:"" help:"Recompute the log's hash chain. Needs the scope admin."`
	Restored restoredCommand `cmd:"" help:"Declare that the database was put back from a disk snapshot. Run it before any node starts."`
}

// Main runs the command in os.Args. It exits the process if that fails.
func Main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// After the first signal, a second one ends the process at once.
	context.AfterFunc(ctx, stop)
	parsed := kong.Parse(new(commandLine), kong.Name("countersign"),
		kong.Description("Governed writes for AI agents: prepare, confirm, execute."),
		kong.DefaultEnvars("COUNTERSIGN"), kong.BindTo(ctx, (*context.Context)(nil)))
	if err := parsed.Run(); err != nil {
		display.Printf(os.Stderr, "countersign: %s", strings.Join(strings.Fields(err.Error()), " "))
		os.Exit(1)
	}
}

func newLogger(level slog.Level) *slog.Logger {
	return slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
}
