package main

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func TestSampleUsesNearestRank(t *testing.T) {
	var latencies []time.Duration
	for s := 200; s > 0; s-- {
		latencies = append(latencies, time.Duration(s)*time.Second)
	}
	want := sample{perSecond: 50, p50: 100_000, p99: 198_000, cpu: cpu{1, 2, 3}}
	if got := newSample(latencies, 4*time.Second, cpu{200, 400, 600}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if got := percentile([]time.Duration{7}, 99); got != 7 {
		t.Errorf("the p99 of one value is %d", got)
	}
}

func TestSpread(t *testing.T) {
	for want, values := range map[spread][]float64{
		{4, 4, 4}:   {4},
		{2, 1, 9}:   {9, 1, 2},
		{2.5, 1, 9}: {9, 1, 3, 2},
	} {
		if got := spreadOf(values); got != want {
			t.Errorf("%v: got %+v, want %+v", values, got, want)
		}
	}
}

func TestRatiosAreTakenWithinEachRound(t *testing.T) {
	// The ratio of the two medians would be 1.5.
	c := comparison{"L2", 64, []series{
		{system{name: "ours"}, []sample{{perSecond: 200}, {perSecond: 300}, {perSecond: 900}}},
		{system{name: "theirs"}, []sample{{perSecond: 100}, {perSecond: 300}, {perSecond: 200}}},
	}}
	var report strings.Builder
	writeComparison(&report, c)
	if !strings.Contains(report.String(), "| ours | 2.00 (1.00 to 4.50) |") {
		t.Errorf("the report is:\n%s", &report)
	}
	if c.require(2) != nil || c.require(2.01) == nil {
		t.Error("the minimum ratio is not judged by the median")
	}
}

func TestTheBaselineIsTheBestPeer(t *testing.T) {
	var c comparison
	for name, rate := range map[string]float64{"countersign": 3, "river": 1, "dbos": 2, "floor": 4} {
		c.series = append(c.series, series{systemNamed(name, l1), []sample{{perSecond: rate}}})
	}
	if got := c.series[c.baseline()].name; got != "dbos" {
		t.Errorf("the baseline is %s", got)
	}
}

func TestRoundsAlternate(t *testing.T) {
	got := slices.Concat(turnOrder(0, 3), turnOrder(1, 3), turnOrder(2, 3))
	if !slices.Equal(got, []int{0, 1, 2, 2, 1, 0, 0, 1, 2}) {
		t.Errorf("got %v", got)
	}
}

func TestParseStat(t *testing.T) {
	got, ok := parseStat("42 (a (b) c) S 7 42 42 0 -1 4194304 10 0 0 0 1 2 3 4 20 0 1\n")
	if want := (procStat{name: "a (b) c", parent: 7, own: 30_000, reaped: 70_000}); !ok || got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
