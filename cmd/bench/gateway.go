package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/countersign-engine/countersign/contracts"
)

const kb = 1 << 10

// A workload is so many turns of one shape, shared among its streams.
type workload struct {
	name                    string
	history, input, output  int
	streams, pairs, samples int
	pause                   time.Duration
}

// workloads each differ from the first in what their name says.
func workloads() []workload {
	var all []workload
	vary := func(name string, change func(*workload)) {
		w := workload{name: name, history: 1, input: kb, output: kb, streams: 1, pairs: 1, samples: 300}
		change(&w)
		all = append(all, w)
	}
	vary("1 message, 1 KB in and out, 1 stream", func(*workload) {})
	for _, messages := range []int{10, 50, 500} {
		vary(fmt.Sprint(messages, " messages"), func(w *workload) { w.history, w.samples = messages, min(100, 10_000/messages) })
	}
	vary("32 KB in", func(w *workload) { w.input = 32 * kb })
	vary("100 KB out", func(w *workload) { w.output, w.samples = 100*kb, 100 })
	vary("1 MB out", func(w *workload) { w.output, w.samples = kb*kb, 20 })
	vary("10 streams", func(w *workload) { w.streams, w.samples = 10, 2000 })
	vary("100 streams", func(w *workload) { w.streams, w.samples = 100, 10_000 })
	for _, pairs := range []int{8, 32, 64} {
		vary(fmt.Sprint("100 streams, ", pairs, " pairs"), func(w *workload) { w.streams, w.pairs, w.samples = 100, pairs, 2000 })
	}
	vary("One slow stream", func(w *workload) { w.output, w.pause, w.samples = 300*len(piece), 100*time.Millisecond, 1 })
	return all
}

// gatewayRun is an engine in front of a stand-in provider.
type gatewayRun struct {
	*instance
	client contracts.Client
	model  *modelStandIn
}

type gatewayMode struct{}

// Run reports what a model call costs through the engine, in each workload.
func (gatewayMode) Run(ctx context.Context, b *bench) error {
	model := startModelStandIn()
	in, err := b.serveStandIns(ctx, "gateway", gatewayCatalog(), model.Server)
	if err != nil {
		return err
	}
	g := gatewayRun{in, in.goClient(), model}
	fmt.Fprintln(b.out, "| Workload | Turns | p50 ms | p95 ms | p99 ms | First frame p50 ms | First frame p99.9 ms | First text p50 ms | Admitted in 100 ms | "+
		"KiB allocated | Allocations | GCs | Connections | Provider calls | Tokens | Cost | Round trips |\n|---"+strings.Repeat("|--:", 16)+"|")
	for _, w := range workloads() {
		if err := g.time(ctx, w, b.out); err != nil {
			return g.explain(fmt.Errorf("%s: %w", w.name, err))
		}
	}
	return nil
}

func (g gatewayRun) time(ctx context.Context, w workload, out io.Writer) error {
	terminals := make([]terminal, w.samples)
	err := inStreams(max(w.streams, 10), w.samples, func(i int) (err error) {
		terminals[i], err = openTerminal(ctx, g.client.As(g.tokens[i%subjects]), fmt.Sprint("a", i%w.pairs))
		for said := 1; said < w.history && err == nil; said += 2 {
			_, err = terminals[i].say(ctx, contracts.TurnRequest{Text: order(kb, kb, 0)}, contracts.FrameMessageDelta)
		}
		return err
	})
	before, unread := g.counters(ctx)
	if err = errors.Join(err, unread); err != nil {
		return err
	}
	var (
		mu sync.Mutex
		t  = timings{samples: map[string][]time.Duration{}}
	)
	err = inStreams(w.streams, w.samples, func(i int) error {
		got, err := terminals[i].say(ctx, contracts.TurnRequest{Text: order(w.input, w.output, w.pause)}, contracts.FrameMessageDelta)
		if err == nil && got.text != w.output {
			err = fmt.Errorf("a stream gave %d bytes of %d", got.text, w.output)
		}
		mu.Lock()
		defer mu.Unlock()
		for kind, at := range got.at {
			t.add(string(kind), at)
		}
		return err
	})
	after, unread := g.counters(ctx)
	if err = errors.Join(err, unread); err == nil {
		writeWorkload(out, w, t, func(series string) float64 { return after.sum(series) - before.sum(series) })
	}
	return err
}

func inStreams(streams, count int, do func(i int) error) error {
	var group errgroup.Group
	group.SetLimit(streams)
	for i := range count {
		group.Go(func() error { return do(i) })
	}
	return group.Wait()
}

// writeWorkload gives GCs, connections and provider calls for the whole workload, and the other counts for each turn.
func writeWorkload(out io.Writer, w workload, t timings, grew func(series string) float64) {
	ms := func(kind contracts.FrameKind, percent float64) float64 {
		return percentile(slices.Sorted(slices.Values(t.samples[string(kind)])), percent).Seconds() * 1000
	}
	each := func(series string) float64 { return grew(series) / float64(w.samples) }
	const ended, started = contracts.FrameTurnCompleted, contracts.FrameTurnStarted
	fmt.Fprintf(out, "| %s | %d | %.1f | %.1f | %.1f | %.1f | %.1f | %.1f | %.2f%% | %.0f | %.0f | %.0f | %.0f | %.0f | %.0f | %.6f | %.1f |\n",
		w.name, w.samples, ms(ended, 50), ms(ended, 95), ms(ended, 99), ms(started, 50), ms(started, 99.9), ms(contracts.FrameMessageDelta, 50),
		100*each(`countersign_admission_seconds_bucket le="0.1"`), each("go_memstats_alloc_bytes_total")/kb, each("go_memstats_mallocs_total"),
		grew("go_gc_duration_seconds_count"), grew("connections"), grew("calls"),
		each("countersign_model_tokens_total"), each("countersign_model_cost_total"), each("countersign_database_round_trips_total"))
}

// counters are the lines of the engine's metrics, and the stand-in's own counts in the same form.
type counters []string

func (g gatewayRun) counters(ctx context.Context) (counters, error) {
	page, err := get(ctx, g.client.URL+"/metrics")
	return append(strings.Split(string(page), "\n"), fmt.Sprint("connections ", g.model.connections.Load()), fmt.Sprint("calls ", g.model.calls.Load())), err
}

// sum adds up the series of a name, or those of them that have the label given after it.
func (c counters) sum(series string) (total float64) {
	name, label, _ := strings.Cut(series, " ")
	for _, line := range c {
		if (strings.HasPrefix(line, name+" ") || strings.HasPrefix(line, name+"{")) && strings.Contains(line, label) {
			value, _ := strconv.ParseFloat(line[strings.LastIndex(line, " ")+1:], 64)
			total += value
		}
	}
	return total
}
