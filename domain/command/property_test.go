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
	// Taking the check away changes the tool, so it permits nothing that was prepared with one.
	checkedPolicies = []policy{
		{&checked, true}, {&checked, true}, {&checked, true},
		{new(revoke(checked, identity.Target{UserRef: patient.UserRef})), false}, {&granted, false}, {&withdrawn, false},
	}
	undos   = []uuid.UUID{{0xd1}, {0xd2}}
	reports = []toolcall.Report{accepted, refused, crashed, timedOut, unreachable, tooLate}
	jumps   = []time.Duration{time.Second, -time.Second, lease + 1, startWithin + 1, absentAfter + lease, confirmWithin, afterSuccess - 1}
)

// A world is one command's log, and what happened outside it, which no restore undoes.
type world struct {
	log    []event.Event
	now    time.Time
	policy policy
	last   command.Intent

	// checks and guards say whether the tool has a check, and an afterSuccess.
	checks, guards bool
	policies       []policy
	// succeeded is when each success was recorded.
	succeeded map[event.Event]time.Time

	// claims are all that were ever granted; report is what the worker will say of its call.
	claims []*command.Claim
	report toolcall.Report
}

func TestLifecycleProperties(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(t)
		t.Repeat(map[string]func(*rapid.T){
			"intent":  func(t *rapid.T) { w.decide(t, w.anyIntent(t)) },
			"advance": func(t *rapid.T) { w.decide(t, w.nextIntent(t)) },
			"repeat":  w.repeat,
			"clock":   func(t *rapid.T) { w.now = w.now.Add(rapid.SampledFrom(jumps).Draw(t, "jump")) },
			"policy":  func(t *rapid.T) { w.policy = rapid.SampledFrom(w.policies).Draw(t, "policy") },
			"restore": w.restore,
			"":        w.checkLog,
		})
		checkStorage(t, w.log)
	})
}

func newWorld(t *rapid.T) *world {
	w := &world{
		now: start, policies: policies, report: rapid.SampledFrom(reports).Draw(t, "report"), succeeded: map[event.Event]time.Time{},
		checks: rapid.Bool().Draw(t, "checks"), guards: rapid.Bool().Draw(t, "guards"),
	}
	first := prepare
	if w.checks {
		w.policies, first = checkedPolicies, withCheck(first)
	}
	if w.guards {
		first = withGuard(first)
	}
	w.policy = w.policies[0]
	w.decide(t, first)
	return w
}

func (w *world) command() command.Command { return command.New(origin).Evolve(w.log...) }

// nextIntent keeps runs from nearly all ending before a claim.
func (w *world) nextIntent(t *rapid.T) command.Intent {
	switch w.command().State {
	case command.Prepared:
		return confirmUnder(*w.policy.authority)
	case command.Confirmed:
		return w.take(t)
	case command.Executing:
		return rapid.SampledFrom([]command.Intent{record(w.report), w.anyIntent(t)}).Draw(t, "next")
	default:
		return w.anyIntent(t)
	}
}

func (w *world) take(t *rapid.T) command.Take {
	intent := command.Take{ClaimID: uuid.UUID{0xc1, byte(len(w.claims))}, Authority: *w.policy.authority}
	if w.checks && rapid.IntRange(0, 3).Draw(t, "skips the check") != 3 {
		intent.Check = checkWith(rapid.SampledFrom(append([]toolcall.Report{accepted, accepted}, reports...)).Draw(t, "check"))
	}
	return intent
}

func (w *world) anyIntent(t *rapid.T) command.Intent {
	kinds := []string{"report", "confirm", "take", "status", "resolve", "reject", "undo", "undone", "check"}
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
	case kind == "undo":
		return command.LinkUndo{Undo: rapid.SampledFrom(undos).Draw(t, "undo")}
	case kind == "undone" && w.count(command.TypeUndoPrepared) > 0:
		return command.FollowUndo{Undo: rapid.SampledFrom(undos).Draw(t, "undo"), Succeeded: rapid.Bool().Draw(t, "succeeded")}
	case kind == "check" && w.checks:
		return checkWith(accepted)
	default:
		return w.take(t)
	}
}

func (w *world) decide(t *rapid.T, intent command.Intent) {
	intents := []command.Intent{intent}
	if take, ok := intent.(command.Take); ok && take.Check != nil {
		intents = []command.Intent{take.Check, take}
	}
	events, err := command.Decide(w.command(), w.now, intents...)
	checkRefusal(t, err)
	for _, e := range events {
		w.checkEvent(t, intent, e)
		w.log = append(w.log, e)
	}
	w.checkSuccessIsHeard(t, intent)
	w.checkReleaseIsTimely(t)
	// A check by itself is a new read each time.
	_, reads := intent.(*command.Check)
	if again, _ := command.Decide(w.command(), w.now, intents...); len(again) > 0 && !reads {
		t.Fatalf("a duplicate of %T caused %s", intent, again[0].Name().Type)
	}
	w.last = intent
}

// repeat delivers the last intent again, later. Like a use case, it reads authority afresh.
func (w *world) repeat(t *rapid.T) {
	switch intent := w.last.(type) {
	case command.Prepare:
		w.decide(t, w.take(t))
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
