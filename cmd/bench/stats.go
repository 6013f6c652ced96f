package main

import (
	"fmt"
	"math"
	"slices"
	"time"
)

// A sample is one system's run in one round.
type sample struct {
	perSecond float64
	p50, p99  float64 // milliseconds
	cpu       cpu     // for each command
}

func newSample(latencies []time.Duration, elapsed time.Duration, used cpu) sample {
	commands := float64(len(latencies))
	p50, p99 := p50AndP99(latencies)
	return sample{perSecond: commands / elapsed.Seconds(), p50: p50, p99: p99, cpu: used.per(commands)}
}

// p50AndP99 sorts the latencies, and answers in milliseconds.
func p50AndP99(latencies []time.Duration) (p50, p99 float64) {
	slices.Sort(latencies)
	return percentile(latencies, 50).Seconds() * 1000, percentile(latencies, 99).Seconds() * 1000
}

// percentile uses the nearest rank, so it is always a latency that occurred.
func percentile(sorted []time.Duration, percent float64) time.Duration {
	return sorted[int(math.Ceil(float64(len(sorted))*percent/100))-1]
}

// A spread sums up one figure over the rounds.
type spread struct {
	median, low, high float64
}

func spreadOf(values []float64) spread {
	sorted := slices.Sorted(slices.Values(values))
	n := len(sorted)
	return spread{median: (sorted[(n-1)/2] + sorted[n/2]) / 2, low: sorted[0], high: sorted[n-1]}
}

// A figure picks one number from a sample.
type figure func(sample) float64

func throughput(s sample) float64    { return s.perSecond }
func medianLatency(s sample) float64 { return s.p50 }
func tailLatency(s sample) float64   { return s.p99 }
func systemCPU(s sample) float64     { return s.cpu.system }
func postgresCPU(s sample) float64   { return s.cpu.postgres }
func driverCPU(s sample) float64     { return s.cpu.driver }

// A series is one system's samples, by round.
type series struct {
	system
	samples []sample
}

func (s series) spread(of figure) spread {
	values := make([]float64, len(s.samples))
	for round, sample := range s.samples {
		values[round] = of(sample)
	}
	return spreadOf(values)
}

// ratio divides within each round, which cancels drift between the rounds.
func (s series) ratio(baseline series, of figure) spread {
	ratios := make([]float64, len(s.samples))
	for round, sample := range s.samples {
		ratios[round] = of(sample) / of(baseline.samples[round])
	}
	return spreadOf(ratios)
}

// A comparison is every system under one load.
type comparison struct {
	load    string
	clients int
	series  []series
}

func (c comparison) title() string {
	if c.clients == 1 {
		return c.load + ", 1 client"
	}
	return fmt.Sprintf("%s, %d clients", c.load, c.clients)
}

// baseline is the index of the peer with the highest throughput, or else of the last system.
func (c comparison) baseline() int {
	index, best := len(c.series)-1, 0.0
	for i, s := range c.series {
		if rate := s.spread(throughput).median; s.isPeer() && rate > best {
			index, best = i, rate
		}
	}
	return index
}

// require fails if the first system's throughput is too low a multiple of the baseline's.
func (c comparison) require(minRatio float64) error {
	first, baseline := c.series[0], c.series[c.baseline()]
	if got := first.ratio(baseline, throughput).median; got < minRatio {
		return fmt.Errorf("%s: %s is %.3f× %s, below --min-ratio %g", c.title(), first.name, got, baseline.name, minRatio)
	}
	return nil
}
