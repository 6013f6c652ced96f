package command_test

import (
	"flag"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"pgregory.net/rapid"

	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

// TestMain sets defaults that the command line overrides: -rapid.seed=0 explores at random.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "2000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// A policy is an authority with what it is known to allow, so that the test does not ask the code under test.
type policy struct {
	authority *identity.Authority
	permits   bool
}

var (
	policies = []policy{
		{&granted, true}, {&tuned, true}, {&granted, true}, {&granted, true}, {&granted, true},
		{&revoked, false}, {&moved, false}, {&ungranted, false}, {&unscoped, false}, {&withdrawn, false},
	}
	reports = []toolcall.Report{accepted, refused, crashed, timedOut, unreachable, tooLate}
	jumps   = []time.Duration{time.Second, -time.Second, lease + 1, startWithin + 1, absentAfter + lease, confirmWithin}
)

// A world is one command's log, and what happened outside it, which no restore undoes.
type world struct {
	log    []event.Event
	now    time.Time
	policy policy
	last   command.Intent

	// claims are all that were ever granted; report is what the worker will say of its call.
	claims []*command.Claim
	report toolcall.Report
}

func TestLifecycleProperties(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := &world{now: start, policy: policies[0], report: rapid.SampledFrom(reports).Draw(t, "report")}
		w.decide(t, prepare)
		t.Repeat(map[string]func(*rapid.T){
			"intent":  func(t *rapid.T) { w.decide(t, w.anyIntent(t)) },
			"advance": func(t *rapid.T) { w.decide(t, w.nextIntent(t)) },
			"repeat":  w.repeat,
			"clock":   func(t *rapid.T) { w.now = w.now.Add(rapid.SampledFrom(jumps).Draw(t, "jump")) },
			"policy":  func(t *rapid.T) { w.policy = rapid.SampledFrom(policies).Draw(t, "policy") },
			"restore": w.restore,
			"":        w.checkLog,
		})
		checkStorage(t, w.log)
	})
}

func (w *world) command() command.Command { return command.New(origin).Evolve(w.log...) }

// nextIntent keeps runs from nearly all ending before a claim.
func (w *world) nextIntent(t *rapid.T) command.Intent {
	switch w.command().State {
	case command.Prepared:
		return confirmUnder(*w.policy.authority)
	case command.Confirmed:
		return w.take()
	default:
		return w.anyIntent(t)
	}
}

func (w *world) take() command.Take {
	return command.Take{ClaimID: uuid.UUID{0xc1, byte(len(w.claims))}, Authority: *w.policy.authority}
}

func (w *world) anyIntent(t *rapid.T) command.Intent {
	kinds := []string{"report", "confirm", "take", "status", "resolve", "reject"}
	switch kind := rapid.SampledFrom(kinds).Draw(t, "kind"); {
	case kind == "report" && len(w.claims) > 0:
		return record(w.report)
	case kind == "confirm":
		intent := confirmUnder(*w.policy.authority)
		intent.Key = rapid.SampledFrom([]string{"key", "other"}).Draw(t, "key")
		intent.Digest = rapid.SampledFrom([]string{digest, "other"}).Draw(t, "digest")
		return intent
	case kind == "status":
		return settle(granted, rapid.SampledFrom([]string{"absent", "failed", "succeeded", "pending"}).Draw(t, "state"), w.now)
	case kind == "resolve":
		return resolve(rapid.Bool().Draw(t, "succeeded"))
	case kind == "reject":
		return reject
	default:
		return w.take()
	}
}

func (w *world) decide(t *rapid.T, intent command.Intent) {
	events, err := command.Decide(w.command(), w.now, intent)
	checkRefusal(t, err)
	for _, e := range events {
		w.checkEvent(t, intent, e)
		w.log = append(w.log, e)
	}
	w.checkSuccessIsHeard(t, intent)
	if again, _ := command.Decide(w.command(), w.now, intent); len(again) > 0 {
		t.Fatalf("a duplicate of %T caused %s", intent, again[0].Name().Type)
	}
	w.last = intent
}

// repeat delivers the last intent again, later. Like a use case, it reads authority afresh.
func (w *world) repeat(t *rapid.T) {
	switch intent := w.last.(type) {
	case command.Prepare:
		w.decide(t, w.take())
	case command.Confirm:
		intent.Authority = *w.policy.authority
		w.decide(t, intent)
	case command.Take:
		intent.Authority = *w.policy.authority
		w.decide(t, intent)
	default:
		w.decide(t, intent)
	}
}

// restore loses any tail of the log. It is rare, since it ends every open command.
func (w *world) restore(t *rapid.T) {
	if rapid.IntRange(0, 5).Draw(t, "chance") != 5 {
		return
	}
	w.log = slices.Clone(w.log[:rapid.IntRange(1, len(w.log)).Draw(t, "kept")])
	if len(w.claims) > 0 && w.now.Before(w.claims[0].SendBy) {
		w.now = w.claims[0].SendBy
	}
	w.log = append(w.log, command.Restore(w.command(), w.now, timeout)...)
}
