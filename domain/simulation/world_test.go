package simulation

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/countersign-engine/countersign/domain/catalog"
)

const (
	// storm is how long users act and faults happen. After it the world runs until nothing is left to do.
	storm    = 40 * time.Second
	maxSteps = 20_000
)

var epoch = time.Date(2030, 1, 2, 0, 0, 0, 0, time.UTC)

// A setup decides a run wholly.
type setup struct {
	seed uint64
	// skew is the most by which any two clocks differ, the downstream's included.
	skew         time.Duration
	trustsAbsent bool
	planted      flaw
	narrated     bool
}

// setupOf keeps the clocks within the tolerance for even seeds only.
func setupOf(seed uint64) setup {
	s := setup{seed: seed, skew: tolerance, trustsAbsent: seed%4 != 3}
	if seed%2 == 1 {
		s.skew = []time.Duration{10 * time.Second, time.Minute, time.Hour}[seed/4%3]
	}
	return s
}

type step struct {
	at time.Duration
	do func()
}

// A world has one goroutine and one source of chance, and never ranges over a map.
type world struct {
	setup
	*rand.Rand
	store
	downstream
	witness

	// now is the true time, which no node knows.
	now time.Duration
	// agenda has the next step last.
	agenda  []step
	nodes   []*node
	catalog *catalog.Catalog
	// trouble is the percentage of messages that are lost, that are repeated, and that are held up.
	trouble int
	history strings.Builder
}

func newWorld(s setup) *world {
	w := &world{setup: s, Rand: rand.New(rand.NewPCG(s.seed, 0)), catalog: catalogs[s.trustsAbsent]}
	w.openStore()
	for _, name := range []string{"node A", "node B", "node C"} {
		w.nodes = append(w.nodes, &node{world: w, name: name, process: newProcess()})
	}
	return w
}

func simulate(s setup) (w *world) {
	w = newWorld(s)
	defer func() {
		if fault := recover(); fault != nil {
			w.expect(false, noPanic, "%v\n%s", fault, debug.Stack())
		}
	}()
	w.trouble = pick(w, 2, 5, 15)
	w.say("world", "clocks differ by up to %v, absentAfter is set: %t, trouble: %d%%", s.skew, s.trustsAbsent, w.trouble)
	w.planFaults()
	w.planUsers()
	w.after(time.Second, w.sweep)
	w.run()
	w.checkAtRest()
	return w
}

func (w *world) run() {
	for steps := 0; len(w.agenda) > 0 && steps < maxSteps; steps++ {
		next := w.agenda[len(w.agenda)-1]
		w.agenda, w.now = w.agenda[:len(w.agenda)-1], next.at
		next.do()
	}
}

func (w *world) after(wait time.Duration, do func()) {
	i, _ := slices.BinarySearchFunc(w.agenda, w.now+wait, func(s step, at time.Duration) int { return cmp.Compare(at, s.at) })
	w.agenda = slices.Insert(w.agenda, i, step{w.now + wait, do})
}

func (w *world) stormy() bool { return w.now < storm }

func (w *world) chance(percent int) bool { return w.IntN(100) < percent }

func (w *world) troubled() bool { return w.stormy() && w.chance(w.trouble) }

func (w *world) upTo(most time.Duration) time.Duration {
	return time.Duration(w.Int64N(most.Milliseconds()+1)) * time.Millisecond
}

func pick[T any](w *world, among ...T) T { return among[w.IntN(len(among))] }

func (w *world) say(who, format string, args ...any) {
	if w.narrated {
		fmt.Fprintf(&w.history, "%9.3fs  %-10s %s\n", w.now.Seconds(), who, fmt.Sprintf(format, args...))
	}
}
