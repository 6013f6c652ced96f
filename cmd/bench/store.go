package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/countersign-engine/countersign/contracts"
)

const storeCatalog = `egress: {allow: [127.0.0.1]}
clients:
  - {id: bench, tenant: bench, secret: "${BENCH_SECRET}", scopes: [turns, commands, traces, operate, admin], tools: [book, hold]}
providers:
  - {name: instant, tenant: bench, kind: openai, url: "${BENCH_STUB_URL}` + modelPath + `", models: [instant]}
agents:
  - {name: plain, tenant: bench, provider: instant, model: instant}
tools:
  - {name: book, risk: L2, description: Book an appointment, ` + storeTool + `}
  - {name: hold, risk: L1, description: Hold a slot, ` + storeTool + `}
`

const storeTool = `tenant: bench, input: {required: [slotId], properties: {slotId: {type: string}}}, call: {http: {url: "${BENCH_STUB_URL}", timeout: 10s}}`

var errNoData = errors.New("give the store's folder with --data")

func storeSystem(name string, kept bool) system {
	return system{name: name, command: prepareAndConfirm, catalog: storeCatalog, kept: kept}
}

// logState returns how many events the log holds, and how many of them its slowest follower lacks.
func logState(ctx context.Context, engine contracts.Client) (events, behind int64, err error) {
	head, headErr := engine.Checkpoint(ctx)
	backlog, backlogErr := engine.Backlog(ctx)
	for _, follower := range backlog.Followers {
		behind = max(behind, follower.Events)
	}
	return head.Position, behind, errors.Join(headErr, backlogErr)
}

// awaitViews returns the log's length once the followers are at its end.
func (b *bench) awaitViews(ctx context.Context, engine contracts.Client) (int64, error) {
	for wait := glance; ; wait = min(2*wait, 5*time.Second) {
		events, behind, err := logState(ctx, engine)
		if err != nil || behind == 0 {
			return events, err
		}
		fmt.Fprintf(b.progress, "the views are %d events behind\n", behind)
		if err := sleep(ctx, wait); err != nil {
			return 0, err
		}
	}
}

// A visit is what the fill remembers of one subject, for the queries: a line of the file at visitsPath.
type visit struct {
	subject                                int
	command, commandTrace, turn, turnTrace string
}

func (b *bench) visitsPath() string { return filepath.Join(b.Data, "visits.txt") }

func (v visit) line() string {
	return fmt.Sprintln(v.subject, v.command, v.commandTrace, v.turn, v.turnTrace)
}

func (b *bench) readVisits() (all []visit, err error) {
	text, err := os.ReadFile(b.visitsPath())
	if err != nil {
		return nil, fmt.Errorf("run fill first: %w", err)
	}
	for line := range strings.Lines(string(text)) {
		var v visit
		if _, err := fmt.Sscan(line, &v.subject, &v.command, &v.commandTrace, &v.turn, &v.turnTrace); err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", b.visitsPath(), len(all)+1, err)
		}
		all = append(all, v)
	}
	return all, nil
}
