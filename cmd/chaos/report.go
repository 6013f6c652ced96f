//go:build chaos

package chaos

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/countersign-engine/countersign/contracts"
)

// shownViolations bounds how many of each rule's violations are described.
const shownViolations = 5

// verify fails the test for each rule that the evidence breaks.
func (r *rig) verify(e *evidence) map[string][]string {
	r.t.Helper()
	violations := e.violations()
	for name, found := range violations {
		r.t.Errorf("%s: %d, such as\n%s", name, len(found), strings.Join(found[:min(len(found), shownViolations)], "\n"))
	}
	return violations
}

// recovery returns, in order, how long after a node's death each command that was then in the state took to leave it.
func (r *rig) recovery(state contracts.State) (waits []time.Duration) {
	for _, s := range r.log.commands() {
		from := slices.IndexFunc(s, func(e *entry) bool { return e.State == string(state) })
		if from < 0 || from == len(s)-1 {
			continue
		}
		began, ended := s[from].at, s[from+1].at
		if i := slices.IndexFunc(r.deaths, began.Before); i >= 0 && r.deaths[i].Before(ended) {
			waits = append(waits, ended.Sub(r.deaths[i]).Round(100*time.Millisecond))
		}
	}
	slices.Sort(waits)
	return waits
}

func describe(waits []time.Duration) string {
	if len(waits) == 0 {
		return "none were"
	}
	return fmt.Sprintf("%s for 99%% of %d, and %s at most", waits[len(waits)*99/100], len(waits), waits[len(waits)-1])
}

// report words a run as Markdown.
func (r *rig) report(e *evidence, faults map[string]int, violations map[string][]string, took time.Duration) string {
	var out strings.Builder
	states := map[string]int{}
	for _, s := range e.log.commands() {
		states[string(s.state())]++
	}
	fmt.Fprintf(&out, "| Figure | Value |\n|---|---|\n| Seed | %d |\n| Commands | %d |\n| Faults | %d |\n", r.seed, sum(states), sum(faults))
	fmt.Fprintf(&out, "| Events | %d |\n| Turns | %d |\n| Time under load | %s |\n", e.log.head(), len(e.told.turns), took.Round(time.Second))
	fmt.Fprintf(&out, "| Tokens billed | %d of a budget of %d |\n| In the operators' queue | %d |\n", e.billed, e.budget, len(e.queue))
	fmt.Fprintf(&out, "| Commands confirmed when a node died moved within | %s |\n", describe(r.recovery(contracts.StateConfirmed)))
	fmt.Fprintf(&out, "| Commands claimed when a node died moved within | %s |\n", describe(r.recovery(contracts.StateExecuting)))
	for _, rule := range rules {
		fmt.Fprintf(&out, "| **%s** | **%d** |\n", rule.name, len(violations[rule.name]))
	}
	return out.String() + table("Final state", states) + table("Fault", faults) + table("Errand or answer", e.told.tally)
}

func table(heading string, counts map[string]int) string {
	var out strings.Builder
	fmt.Fprintf(&out, "\n| %s | Count |\n|---|---|\n", heading)
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		fmt.Fprintf(&out, "| %s | %d |\n", name, counts[name])
	}
	return out.String()
}

func sum(counts map[string]int) (total int) {
	for _, count := range counts {
		total += count
	}
	return total
}
