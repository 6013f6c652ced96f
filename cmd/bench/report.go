package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"strings"
)

func (b *bench) writeSetup(ctx context.Context, p rounds, systems []system) {
	fmt.Fprintf(b.out, "- Hardware: %s\n", hardware())
	fmt.Fprintf(b.out, "- Versions: %s\n", strings.Join(b.versions(ctx, systems), "; "))
	fmt.Fprintf(b.out, "- Method: %d subjects; fsync on; medians (and ranges) over %d interleaved rounds of %s, after a warm-up\n",
		subjects, p.Rounds, p.Duration)
	if len(systems) > 0 {
		fmt.Fprintln(b.out, "- CPU is in microseconds a command; the driver's includes the stub's")
	}
}

func writeComparison(w io.Writer, c comparison) {
	fmt.Fprintf(w, "\n### %s\n\n", c.title())
	writeHeader(w, "System", "Commands/s", "p50 ms", "p99 ms", "System CPU", "Postgres CPU", "Driver CPU")
	for _, s := range c.series {
		writeRow(w, s.name, s.spread(throughput).withRange(0),
			s.spread(medianLatency).plain(2), s.spread(tailLatency).plain(2),
			s.spread(systemCPU).plain(0), s.spread(postgresCPU).plain(0), s.spread(driverCPU).plain(0))
	}
	if len(c.series) > 1 {
		fmt.Fprintln(w)
		writeRatios(w, c)
	}
}

func writeRatios(w io.Writer, c comparison) {
	base := c.series[c.baseline()]
	writeHeader(w, "As a multiple of "+base.name, "Commands/s", "p50", "p99", "System CPU", "Postgres CPU")
	for i, s := range c.series {
		if i != c.baseline() {
			writeRow(w, s.name, s.ratio(base, throughput).withRange(2), s.ratio(base, medianLatency).withRange(2),
				s.ratio(base, tailLatency).withRange(2), s.ratio(base, systemCPU).plain(2), s.ratio(base, postgresCPU).plain(2))
		}
	}
}

func writeHeader(w io.Writer, titles ...string) {
	writeRow(w, titles...)
	fmt.Fprintf(w, "|---|%s\n", strings.Repeat("--:|", len(titles)-1))
}

func writeRow(w io.Writer, cells ...string) {
	fmt.Fprintf(w, "| %s |\n", strings.Join(cells, " | "))
}

func decimal(value float64, decimals int) string {
	if math.IsNaN(value) {
		return "n/a"
	}
	return fmt.Sprintf("%.*f", decimals, value)
}

func (s spread) plain(decimals int) string { return decimal(s.median, decimals) }

func (s spread) withRange(decimals int) string {
	return fmt.Sprintf("%.*f (%.*f to %.*f)", decimals, s.median, decimals, s.low, decimals, s.high)
}
