// A world has one goroutine, so the race detector would only slow it.
//go:build !race

package simulation

import (
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/task"
	"github.com/countersign-engine/countersign/domain/toolcall"
	"github.com/countersign-engine/countersign/domain/turn"
	"github.com/countersign-engine/countersign/domain/usage"
)

const usualSeeds = 2000

var (
	seeds = flag.Uint64("seeds", usualSeeds, "how many seeds to run, from 1")
	seed  = flag.Uint64("seed", 0, "run only this seed, and print its history")
)

// narrate runs a setup again, since keeping the history of every run would take most of the time.
func narrate(s setup) string {
	s.narrated = true
	return simulate(s).history.String()
}

func failure(s setup, broken []promise) string {
	return fmt.Sprintf("seed %d breaks %q\n%s\nReplay it: go test ./domain/simulation -run TestPromisesHold -v -seed %[1]d", s.seed, broken, narrate(s))
}

func TestPromisesHold(t *testing.T) {
	first, last := uint64(1), *seeds
	if *seed != 0 {
		first, last = *seed, *seed
	}
	reached := map[string]bool{}
	for n := first; n <= last; n++ {
		w := simulate(setupOf(n))
		if broken := w.unexcused(); len(broken) > 0 {
			t.Fatal(failure(w.setup, broken))
		}
		for _, seen := range w.seen {
			reached[seen] = true
		}
	}
	if *seed != 0 {
		t.Log("\n" + narrate(setupOf(*seed)))
	} else if last >= usualSeeds {
		expectDepth(t, reached)
	}
}

// expectDepth keeps the promises from holding only because nothing happens.
func expectDepth(t *testing.T, reached map[string]bool) {
	for _, want := range []string{
		command.TypeRejected, command.TypeExpired, command.TypeChecked, command.TypeSucceeded, command.TypeDisputed, command.TypeAnsweredLate,
		command.TypeReleased, command.TypeUndone, string(command.ByStatus), string(command.ByOperator), string(command.ByCheck),
		string(command.CodeRevoked), string(command.CodeTooLate), string(command.CodeLeaseEnded), string(command.CodeNoClearAnswer), string(command.CodeNotApplied),
		task.TypeCompleted, task.TypeReopened, task.TypePaused, task.TypeReleasing, task.TypeLetGo,
		turn.TypeCompleted, turn.TypeFailed, turn.TypeCancelled, usage.TypeCalled,
	} {
		if !reached[want] {
			t.Errorf("no seed reached %s", want)
		}
	}
}

func TestASeedGivesTheSameHistoryTwice(t *testing.T) {
	var previous string
	for n := range uint64(20) {
		history := narrate(setupOf(n))
		if again := narrate(setupOf(n)); again != history || history == previous {
			t.Fatalf("seed %d gave\n%s\nand then\n%s", n, history, again)
		}
		previous = history
		told := setupOf(n)
		told.narrated = true
		if quiet, loud := simulate(setupOf(n)), simulate(told); quiet.Uint64() != loud.Uint64() || !slices.Equal(quiet.seen, loud.seen) {
			t.Fatalf("keeping the history changed the run of seed %d", n)
		}
	}
}

// expectFound looks among the seeds whose clocks are within the tolerance, so only the change can be at fault.
func expectFound(t *testing.T, want promise, change func(*setup)) {
	for n := uint64(2); n <= 5*usualSeeds; n += 2 {
		s := setupOf(n)
		if change(&s); slices.Contains(simulate(s).broken, want) {
			t.Logf("run %d breaks: %s", n/2, want)
			return
		}
	}
	t.Errorf("no seed breaks: %s", want)
}

func TestPlantedFlawsAreFound(t *testing.T) {
	for planted, broken := range map[flaw][]promise{
		commandsUnversioned: {writtenOnce},
		grantsUnversioned:   {authorised},
		turnsUnversioned:    {endsOnce},
		attemptsUnversioned: {settledOnce},
		noExclusions:        {confirmedAlone, landsAlone, guardLasts},
		noUnitExclusions:    {confirmedAlone},
		noLimit:             {withinBudget},
		noSendBy:            {failureAbsent},
		noDeadline:          {failureAbsent},
		proxyRetries:        {writtenOnce},
		silenceFails:        {failureAbsent, undoneOnce, holdOrBooking},
		silenceSucceeds:     {successLanded},
		boardIgnoresDoubt:   {holdKept},
		noSecondHint:        {comesToRest},
	} {
		t.Run(string(planted), func(t *testing.T) {
			for _, want := range broken {
				expectFound(t, want, func(s *setup) { s.planted = planted })
			}
		})
	}
}

func TestClocksFarApartCanFailAWriteThatLands(t *testing.T) {
	expectFound(t, failureAbsent, func(s *setup) { s.skew = time.Minute })
}

// Chance seldom meets the worst case: the write leaves at the last moment and arrives at its deadline, just
// after the downstream has told a node whose clock is ahead that it is absent.
func TestTheToleranceIsExact(t *testing.T) {
	for skew, want := range map[time.Duration][]promise{tolerance: nil, tolerance + time.Millisecond: {failureAbsent}} {
		w := newWorld(setup{skew: skew, trustsAbsent: true})
		s, worker, asker := w.newCommand(order{tool: "hold"}), w.nodes[0], w.nodes[1]
		w.now, asker.ahead = storm, skew
		u := &unit{node: worker, at: worker.clock()}
		u.prepare(s)
		c, _ := u.decide(s, command.Take{Authority: u.authority()})
		u.commit()

		deadline := c.Claim.SendBy.Add(timeout)
		w.now = deadline.Sub(epoch)
		u = &unit{node: asker, at: asker.clock()}
		u.decide(s, command.Settle{Tool: w.tool("hold"), Asked: u.at, Outcome: toolcall.Outcome{Verdict: toolcall.Absent}})
		u.commit()
		if w.write(s, deadline); !s.landed() || !slices.Equal(w.broken, want) {
			t.Errorf("a skew of %v breaks %q, want %q", skew, w.broken, want)
		}
	}
}
