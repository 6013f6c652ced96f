package cli

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	fewProcessors   = 4
	heapGoal        = 128 << 20
	leastGCPercent  = 50
	mostGCPercent   = 400
	paceCollectorAt = 250 * time.Millisecond
)

// tuneRuntime leaves alone whatever the operator has set.
func tuneRuntime(ctx context.Context) {
	if os.Getenv("GOGC") == "" {
		go paceCollector(ctx)
	}
	// Go looks at the network only when a processor runs out of work. On a small machine that keeps the log's
	// committer from seeing its answer, and every request waits behind it.
	if processors := runtime.GOMAXPROCS(0); os.Getenv("GOMAXPROCS") == "" && processors < fewProcessors {
		runtime.GOMAXPROCS(processors + 1)
	}
}

// paceCollector lets garbage fill the heap up to its goal, within bounds, until ctx ends. A fixed percentage
// would collect too often under commands, whose heap is small, or take too much memory under open streams.
func paceCollector(ctx context.Context) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	ticker := time.NewTicker(paceCollectorAt)
	defer ticker.Stop()
	for set := 0; ctx.Err() == nil; <-ticker.C {
		metrics.Read(live)
		if percent := int(min(max(100*heapGoal/(live[0].Value.Uint64()+1), 100+leastGCPercent)-100, mostGCPercent)); percent != set {
			debug.SetGCPercent(percent)
			set = percent
		}
	}
}
