package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
)

const maxClients = 10_000

type options struct {
	binary   string
	database string
	profile  string
	rounds   int
	duration time.Duration
	clients  []int // ascending
	systems  []system
	minRatio float64
	mcp      bool
	turns    bool
	gateway  bool
}

func parseOptions(args []string, usage io.Writer) (options, error) {
	var o options
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	flags.SetOutput(usage)
	flags.StringVar(&o.binary, "binary", "", "the countersign `executable` (default: build ../countersign)")
	flags.StringVar(&o.database, "database", "", "`URL` of a Postgres on this machine that may create databases (default: start one)")
	flags.StringVar(&o.profile, "profile", "", "save the engine's CPU profile to `file`, from an extra run at the highest client count")
	flags.IntVar(&o.rounds, "rounds", 5, "how many times each system is measured")
	flags.DurationVar(&o.duration, "duration", 3*time.Second, "length of each run, and of the warm-up")
	flags.Float64Var(&o.minRatio, "min-ratio", 0, "exit 1 if, at the highest client count, the first system's median throughput is below this `multiple` of the baseline's")
	flags.BoolVar(&o.turns, "turns", false, "time agent turns and open streams, in place of commands")
	flags.BoolVar(&o.gateway, "gateway", false, "time model calls of many shapes, in place of commands")
	flags.BoolVar(&o.mcp, "mcp", false, "compare a read and a confirmed write over MCP with their HTTP forms, and time a search")
	clients := flags.String("clients", "1,64", "comma-separated client `counts`")
	names := flags.String("systems", "countersign,river", "comma-separated `names`; the baseline is river, or else the last")
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	if flags.NArg() > 0 {
		return o, fmt.Errorf("unexpected argument %q", flags.Arg(0))
	}
	var clientsErr, systemsErr error
	o.clients, clientsErr = parseClients(*clients)
	o.systems, systemsErr = parseSystems(*names)
	if err := errors.Join(clientsErr, systemsErr); err != nil {
		return o, err
	}
	return o, o.validate()
}

func (o options) validate() error {
	switch {
	case o.rounds < 1 || o.duration <= 0:
		return errors.New("--rounds and --duration must be positive")
	case float64((o.rounds+2)*len(o.systems))*(o.duration+pause).Seconds() > 0.9*tokenLife.Seconds():
		return fmt.Errorf("the rounds would outlast the tokens' %s; lower --rounds or --duration", tokenLife)
	case o.minRatio > 0 && len(o.systems) < 2:
		return errors.New("--min-ratio needs two systems")
	case o.profile != "" && !o.needsEngine():
		return errors.New("--profile needs the engine among --systems")
	}
	return nil
}

func (o options) needsEngine() bool {
	return slices.ContainsFunc(o.systems, func(s system) bool { return !s.isPeer() })
}

func parseClients(list string) ([]int, error) {
	var counts []int
	for field := range strings.SplitSeq(list, ",") {
		n, err := strconv.Atoi(strings.TrimSpace(field))
		if err != nil || n < 1 || n > maxClients {
			return nil, fmt.Errorf("--clients: %q is not a number from 1 to %d", field, maxClients)
		}
		counts = append(counts, n)
	}
	slices.Sort(counts)
	return slices.Compact(counts), nil
}

// parseSystems keeps the order given, except that River goes last, where the
// baseline belongs.
func parseSystems(list string) ([]system, error) {
	var chosen, baseline []system
	for name := range strings.SplitSeq(list, ",") {
		s, err := systemNamed(strings.TrimSpace(name))
		if err != nil {
			return nil, fmt.Errorf("--systems: %w", err)
		}
		if s.name == riverSystem.name {
			baseline = append(baseline, s)
		} else {
			chosen = append(chosen, s)
		}
	}
	return append(chosen, baseline...), nil
}
