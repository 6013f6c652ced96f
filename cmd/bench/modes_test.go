package main

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/adapters/localpg/pgtest"
)

// TestModes runs each at a tiny size, on one build and one Postgres. It checks that the figures are there, not what they are.
func TestModes(t *testing.T) {
	shared := new(bench)
	t.Cleanup(func() { _ = shared.close() })
	if err := shared.open(t.Context()); err != nil {
		t.Fatal(err)
	}
	binary, err := shared.engineBinary(t.Context(), system{})
	if err != nil {
		t.Fatal(err)
	}
	const brief = " --rounds 1 --duration 50ms"
	chart, data := filepath.Join(t.TempDir(), "chart.svg"), " --data "+pgtest.Dir(t)
	report := func(t *testing.T, args string, want ...string) {
		t.Helper()
		wantReport(t, append(strings.Fields(args), "--binary", binary, "--database", shared.postgres.url.String()), want)
	}
	for name, mode := range map[string]func(*testing.T){
		"peers": func(t *testing.T) {
			report(t, "--clients 2 --chart "+chart+brief, "L1, 2 clients", "L2, 2 clients", "| countersign | ", "| river | ", "| dbos | ", "| floor | ")
			wantBars(t, chart, 8)
		},
		"ab": func(t *testing.T) { report(t, "ab "+binary+" --clients 2"+brief, "As a multiple of other") },
		"mcp": func(t *testing.T) {
			report(t, "mcp --clients 2"+brief, "| mcp-search | ", "| mcp-read | ", "| mcp-write | ")
		},
		"slow": func(t *testing.T) {
			report(t, "slow --clients 4 --delay 20ms"+brief, "at most 200 commands", "| none | ")
		},
		"nodes": func(t *testing.T) { report(t, "nodes --clients 2"+brief, "| 2 nodes, crossed | ") },
		"log":   func(t *testing.T) { report(t, "log --writers 1,4"+brief, "| 1 | 1 | ", "| 4 | 2 | ") },
		"scale": func(t *testing.T) {
			report(t, "fill --clients 2 --events 500"+data, "Errors: none")
			report(t, "fill --clients 2 --events 1000"+data, "Errors: none")
			report(t, "scale --clients 2 --queries 1 --soak 100ms"+data+brief, "| A turn's trace | 1 | ", "As a multiple of empty store", "| 100ms | ")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			mode(t)
		})
	}
}

func wantReport(t *testing.T, args, want []string) {
	t.Helper()
	var out strings.Builder
	if err := run(t.Context(), args, &out, t.Output()); err != nil {
		t.Fatal(err)
	}
	for _, text := range want {
		if got := out.String(); !strings.Contains(got, text) || runtime.GOOS == "linux" && strings.Contains(got, "n/a") {
			t.Fatalf("wanted %q and every figure in:\n%s", text, got)
		}
	}
}

func wantBars(t *testing.T, path string, want int) {
	t.Helper()
	var drawn struct {
		Bars []struct {
			Width float64 `xml:"width,attr"`
		} `xml:"g>g>rect"`
	}
	svg, err := os.ReadFile(path)
	if err == nil {
		err = xml.Unmarshal(svg, &drawn)
	}
	if err != nil || len(drawn.Bars) != want {
		t.Fatalf("wanted %d bars (%v) in:\n%s", want, err, svg)
	}
}
