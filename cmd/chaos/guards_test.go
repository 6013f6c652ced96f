//go:build chaos

package chaos

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/commands/sabotage"
)

// trial is a run in which the lack of one guard is sure to show.
type trial struct {
	off     sabotage.Guard
	errand  errand
	fate    fate
	disturb func(*rig)
	// rule is the one that must be broken, in these words.
	rule, words string
}

var trials = []trial{
	{sabotage.Sweep, walkingOff, accepted, nil, "Work left unsettled", "has not moved since command.prepared"},
	{sabotage.OwnClaim, queueing, slow, repeatMessages, "Doubled writes", "was sent"},
	{sabotage.NoResend, holding, unanswered, nil, "Doubled writes", "was sent"},
	{sabotage.SameKey, repeating, accepted, nil, "Doubled writes", "asked for once"},
	{sabotage.Exclusion, competing, accepted, nil, "Doubled writes", "one seat"},
	{sabotage.Revocation, revoking, accepted, nil, "Writes without authority", "revoked"},
	{sabotage.Doubt, holding, unanswered, nil, "Outcomes that the ledger contradicts", "is FAILED"},
	{sabotage.Commit, walkingOff, accepted, refuseCommits, "Lost acknowledgements", "the log never shows"},
	{sabotage.Cursor, talking, accepted, nil, "Broken streams", "has a gap"},
	{sabotage.Budget, talking, accepted, nil, "Overspent budgets", "the provider billed"},
}

func repeatMessages(r *rig) { r.whileTampering(twice, func() { r.advance(30) }) }

func refuseCommits(r *rig) {
	defer r.fillDisk()()
	r.advance(30)
}

func TestTheCheckerCatchesEachGuardBeingSwitchedOff(t *testing.T) {
	t.Parallel()
	for _, trial := range trials {
		t.Run(string(trial.off), func(t *testing.T) {
			t.Parallel()
			p := gentle()
			p.nodes, p.off, p.errands, p.fates = 2, trial.off, []errand{trial.errand}, []fate{trial.fate, accepted}
			if p.budget = 1000 * tokensPerCall; trial.off == sabotage.Budget {
				p.budget = 3 * tokensPerCall
			}
			// This is over twice the time after which the sweep expires a command.
			p.settleWithin = 15 * time.Second
			r := newRig(t, p)
			r.underLoad(func() {
				if harness.Eventually(t, "the errands are under way", func() bool { return r.told.counted(trial.errand.name) >= 40 }); trial.disturb != nil {
					trial.disturb(r)
				}
			})
			violations := r.gather().violations()
			if !strings.Contains(strings.Join(violations[trial.rule], "\n"), trial.words) {
				t.Errorf("want %s with %q, got %q", trial.rule, trial.words, violations)
			}
		})
	}
}

// No one switch makes the engine invent a success or a consent, so here the evidence of a sound run is altered.
func TestTheCheckerCatchesAlteredEvidence(t *testing.T) {
	t.Parallel()
	p := gentle()
	p.nodes, p.errands, p.fates, p.budget = 1, []errand{talking}, []fate{accepted}, 1000*tokensPerCall
	r := newRig(t, p)
	r.underLoad(func() { r.advance(4) })
	e := r.gather()
	r.verify(e)
	for _, c := range []struct {
		alter func()
		words string
	}{
		{func() { clear(e.told.consents) }, "did not consent"},
		{func() { clear(e.ledger) }, "succeeded, and is not in the ledger"},
		{func() { clear(e.replays) }, "replays as other frames"},
		{func() { e.log.entries = e.log.entries[1:] }, "lacks 1 positions"},
		{func() { clear(e.log.streams) }, "lacks the conversation"},
	} {
		if c.alter(); !strings.Contains(fmt.Sprint(e.violations()), c.words) {
			t.Errorf("nothing says %q", c.words)
		}
	}
}

func TestANormalBuildHasNoCrashPointsOrSwitches(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "countersign")
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-tags=", "-ldflags=-w", "-o", path, "../countersign").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	normal, tagged := harness.Must(os.ReadFile(path))(t), harness.Must(os.ReadFile(harness.Must(os.Executable())(t)))(t)
	names := []string{runtime.FuncForPC(reflect.ValueOf(sabotage.Arm).Pointer()).Name()}
	for _, point := range points {
		names = append(names, string(point))
	}
	for _, trial := range trials {
		names = append(names, string(trial.off))
	}
	for _, name := range names {
		if bytes.Contains(normal, []byte(name)) || !bytes.Contains(tagged, []byte(name)) {
			t.Errorf("%s must be in the tagged build, and only there", name)
		}
	}
}
