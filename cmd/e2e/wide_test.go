package e2e

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/adapters/console"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

var (
	wideOnly = flag.String("wide.only", "", "time only the cases whose names match this")
	wideSize = flag.Int("wide.large", 10, "how many times the usual size the large inputs are")
	helpVerb = regexp.MustCompile(`(?m)^  ([a-z][a-z-]*(?: [a-z][a-z-]*)?)(?: [-<\[].*)?$`)
)

// wideCase times a route, an MCP tool, a verb or a page. Its name is that, and after a comma what is special about it.
type wideCase struct {
	name string
	// ready does what must come first, and returns what is timed. It gets the name up to the comma.
	ready func(w *wideSite, what string) func()
}

func (c wideCase) what() string {
	what, _, _ := strings.Cut(c.name, ",")
	return what
}

func wideCases() []wideCase {
	return slices.Concat(wideRoutes(), wideTools(), widePages(), wideVerbs())
}

func TestWide_EveryRouteToolVerbAndPageIsTimed(t *testing.T) {
	t.Parallel()
	expectAllTimed(t)
}

func expectAllTimed(t testing.TB) {
	var api struct{ Paths map[string]map[string]any }
	harness.Check(t, json.Unmarshal(contracts.OpenAPI, &api))
	offered := console.Patterns()
	for path, methods := range api.Paths {
		for method := range methods {
			offered = append(offered, strings.ToUpper(method)+" "+path)
		}
	}
	var tools []struct{ Name string }
	harness.Check(t, json.Unmarshal(harness.Must(os.ReadFile("../../adapters/mcpserver/tools.json"))(t), &tools))
	for _, tool := range tools {
		offered = append(offered, tool.Name)
	}
	help := harness.Launch(t, nil, "--help")
	help.Wait()
	for _, verb := range helpVerb.FindAllStringSubmatch(help.Stdout.String(), -1) {
		offered = append(offered, "countersign "+verb[1])
	}
	for _, c := range wideCases() {
		if strings.HasPrefix(c.name, "countersign ") && !slices.Contains(offered, c.what()) {
			t.Errorf("the help does not list %s", c.what())
		}
	}
	for _, what := range offered {
		if !slices.ContainsFunc(wideCases(), func(c wideCase) bool { return c.what() == what }) {
			t.Errorf("BenchmarkWide has no case for %s", what)
		}
	}
}

// BenchmarkWide times all that the product offers, at the usual size and at ten times that, and prints a table.
// Run it with -benchtime 1x.
func BenchmarkWide(b *testing.B) {
	if expectAllTimed(b); b.Failed() {
		return
	}
	only := regexp.MustCompile(*wideOnly)
	cases := slices.DeleteFunc(wideCases(), func(c wideCase) bool { return !only.MatchString(c.name) })
	small, large := wideTimes(b, 1, cases), wideTimes(b, *wideSize, cases)
	slices.SortStableFunc(cases, func(x, y wideCase) int { return cmp.Compare(large[y.name].wall, large[x.name].wall) })
	fmt.Println("\n| What | Usual, ms | Large, ms | Usual, CPU ms | Large, CPU ms |\n|---|--:|--:|--:|--:|")
	for _, c := range cases {
		s, l, name := small[c.name], large[c.name], strings.Replace(c.name, c.what(), "`"+c.what()+"`", 1)
		fmt.Printf("| %s | %.1f | %.1f | %.1f | %.1f |\n", name, s.wall, l.wall, s.cpu, l.cpu)
	}
}

// wideTime is two medians, in milliseconds, of nine runs or of as few as three slow ones.
type wideTime struct{ wall, cpu float64 }

func wideTimes(b *testing.B, size int, cases []wideCase) map[string]wideTime {
	w, times := newWideSite(b, size), map[string]wideTime{}
	defer w.Stop()
	for _, c := range cases {
		var walls, cpus []time.Duration
		for end := time.Now().Add(time.Second); len(walls) < 3 || len(walls) < 9 && time.Now().Before(end); {
			run := c.ready(w, c.what())
			cpuSince, began := childrenCPU(), time.Now()
			run()
			walls, cpus = append(walls, time.Since(began)), append(cpus, cpuSince())
		}
		times[c.name] = wideTime{medianMs(walls), medianMs(cpus)}
	}
	return times
}

func medianMs(all []time.Duration) float64 {
	slices.Sort(all)
	return all[len(all)/2].Seconds() * 1000
}

// childrenCPU starts counting the processor time of the node, of Postgres and of any verb, which a busy machine
// changes little. Except on Linux it counts only a verb's.
func childrenCPU() (since func() time.Duration) {
	before, ended := threadTimes("self"), endedCPU()
	return func() time.Duration {
		used := endedCPU() - ended
		for thread, total := range threadTimes("self") {
			used += total - before[thread]
		}
		return used
	}
}

func endedCPU() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage) // Its arguments are valid.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// threadTimes covers the living descendants of a process. What ends while it is being read is left out.
func threadTimes(pid string) map[string]time.Duration {
	times := map[string]time.Duration{}
	for queue := []string{pid}; len(queue) > 0; queue = queue[1:] {
		threads, _ := filepath.Glob("/proc/" + queue[0] + "/task/*")
		for _, thread := range threads {
			children, _ := os.ReadFile(thread + "/children")
			stat, _ := os.ReadFile(thread + "/schedstat")
			queue = append(queue, strings.Fields(string(children))...)
			var used time.Duration
			if _, err := fmt.Sscan(string(stat), &used); err == nil && queue[0] != pid {
				times[thread] = used
			}
		}
	}
	return times
}
