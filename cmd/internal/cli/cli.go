// Package cli is the command line of countersign.
package cli

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"
	_ "time/tzdata" // Every node must know every time zone that a catalog names.

	"github.com/alecthomas/kong"

	"github.com/countersign-engine/countersign/cmd/internal/display"
)

const (
	exitFailure = 1
	exitUsage   = 2
)

type commandLine struct {
	Version kong.VersionFlag `env:"-" help:"Print the version."`

	Serve   serveCommand `cmd:"" help:"Run the engine."`
	Demo    demoCommand  `cmd:"" help:"Run the engine with a demo hospital, and book an appointment in a conversation."`
	Chat    chatCommand  `cmd:"" help:"Talk to an agent. Needs the scopes turns and commands."`
	Catalog struct {
		Check   checkCommand   `cmd:"" help:"Check a catalog file."`
		Import  importCommand  `cmd:"" help:"Print a catalog with the tools of an MCP server, all marked L2. It calls none of them."`
		Publish publishCommand `cmd:"" help:"Put a catalog in force on every node. Needs the scope admin."`
	} `cmd:"" help:"Check, draft or publish a catalog."`
	Skills struct {
		Reload reloadCommand `cmd:"" help:"Put a folder of skills in force on every node, in place of all others. Needs the scope admin."`
	} `cmd:"" help:"Change the instruction files that agents list."`
	Documents documentsCommands `cmd:"" help:"Keep the documents that a tenant's retrieval tools search. Needs the scope documents."`
	Tool      struct {
		Try tryCommand `cmd:"" help:"Show the request that a tool would send, and how an answer would be judged. It sends nothing."`
	} `cmd:"" help:"Work on a tool's entry in a catalog."`
	Provider struct {
		Probe probeCommand `cmd:"" help:"Find out whether a model provider is fit for an agent. It sends a few real requests."`
	} `cmd:"" help:"Work on a model provider in a catalog."`
	Commands commandsCommands `cmd:"" help:"List, show and resolve commands."`
	Token    struct {
		Mint mintCommand `cmd:"" help:"Print a new token for a user. --token is the client's secret."`
	} `cmd:"" help:"Make users' tokens."`
	Secret     secretCommands    `cmd:"" help:"Store providers' keys, sealed. Needs the scope admin."`
	Keyring    keyringCommands   `cmd:"" help:"Rotate the key ring."`
	Erase      eraseCommand      `cmd:"" help:"Destroy a subject's content, for good. Needs the scope operate."`
	LegalHold  legalHoldCommands `cmd:"" help:"Keep content from erasure and retention. Needs the scope operate."`
	Trace      traceCommand      `cmd:"" help:"Print a trace. Needs the scope traces."`
	Usage      usageCommand      `cmd:"" help:"Report tokens, cost, commands and budgets, or compare with a bill. Needs the scope operate, traces or admin."`
	Checkpoint checkpointCommand `cmd:"" help:"Print a signed checkpoint of the log, to keep outside the database. Needs the scope admin."`
	Verify     verifyCommand     `cmd:"" help:"Recompute the log's hash chain, and compare it with checkpoints. Needs the scope admin."`
	Rebuild    rebuildCommand    `cmd:"" help:"Repair the tables behind lists, traces, usage and deadlines from the log, while serving. Needs the scope admin."`
	Migrate    migrateCommand    `cmd:"" help:"Bring the database up to date, for nodes whose role may not. Otherwise serve does it."`
	Backup     backupCommand     `cmd:"" help:"Write the database to a file, while serving or not. The key ring is not in it."`
	Restore    restoreCommand    `cmd:"" help:"Load a backup into an empty database or data folder."`
	Reapply    reapplyCommand    `cmd:"" help:"After a restore, bring back later revocations, legal holds, erasures and commands from the facts."`
	Restored   restoredCommand   `cmd:"" help:"Declare that the database was put back from a disk snapshot. Run it before any node starts."`
}

// Parser describes the command line. The manual's reference is generated from it.
func Parser(options ...kong.Option) *kong.Kong {
	return kong.Must(new(commandLine), append(options, kong.Name("countersign"),
		kong.Description("Governed writes for AI agents: prepare, confirm, execute."), kong.Vars{"version": version()}, kong.DefaultEnvars("COUNTERSIGN"))...)
}

// Main runs the command in os.Args. It exits the process if that fails.
func Main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// After the first signal, a second one ends the process at once.
	context.AfterFunc(ctx, stop)
	parser := Parser(kong.BindTo(ctx, (*context.Context)(nil)))
	dropEmptyVariables(parser.Model.Node)
	args := os.Args[1:]
	if len(args) == 0 {
		args = []string{"--help"}
	}
	parsed, err := parser.Parse(args)
	if err != nil {
		exit(exitUsage, err.Error()+"; --help shows the usage")
	}
	if err := parsed.Run(); err != nil {
		if ctx.Err() != nil {
			exit(exitFailure, "interrupted")
		}
		exit(exitFailure, err.Error())
	}
}

func exit(code int, message string) {
	display.Printf(os.Stderr, "countersign: %s", strings.Join(strings.Fields(message), " "))
	os.Exit(code)
}

// dropEmptyVariables gives a flag its default when its variable is empty, as templates and container files
// leave one that nobody set.
func dropEmptyVariables(command *kong.Node) {
	for _, flag := range command.Flags {
		for _, name := range flag.Envs {
			if os.Getenv(name) == "" {
				_ = os.Unsetenv(name) // It fails only for a name that no variable can have.
			}
		}
	}
	for _, child := range command.Children {
		dropEmptyVariables(child)
	}
}

// unlessStopped is for commands that run until a signal, which is no failure however early it comes.
func unlessStopped(ctx context.Context, err error) error {
	select {
	case <-ctx.Done():
		return nil
	default:
		return err
	}
}

func newLogger(level slog.Level) *slog.Logger {
	return slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
}
