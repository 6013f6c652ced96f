package eventstore_test

import (
	"context"
	"errors"
	"math"
	"testing"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/countersign-engine/countersign/eventstore"
)

func asserting(a eventstore.Append, stream uuid.UUID, version int) eventstore.Append {
	a.Asserts = append(a.Asserts, eventstore.Expect{Stream: stream, Version: version})
	return a
}

func TestAppendOverSeveralStreamsIsWholeOrAbsent(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	old, added := n.fill(2), uuid.New()
	for _, wrong := range []int{1, 2, 4} {
		wantStale(t, n.try(n.change(event(added, 1), event(old, wrong))), old)
	}
	n.wantLength(2)
	n.write(event(added, 1), event(old, 3), event(added, 2))
	n.wantLength(5)
}

func TestAssertsGuardStreamsThatAreNotWritten(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	grants, absent := n.fill(2), uuid.New()
	// An append with no events takes another path, and must answer the same.
	for _, a := range []eventstore.Append{n.fresh(), n.change()} {
		for _, wrong := range []int{0, 1, 3} {
			wantStale(t, n.try(asserting(a, grants, wrong)), grants)
		}
		wantStale(t, n.try(asserting(asserting(a, grants, 1), absent, 1)), grants, absent)
		must(t, n.try(asserting(asserting(a, grants, 2), absent, 0)))
	}
	n.wantLength(3)
}

func TestMalformedAppendIsRefusedBeforeItIsSent(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	key := []eventstore.Exclusion{{Key: uuid.New(), Holder: uuid.New()}}
	for name, spoil := range map[string]func(*eventstore.Append){
		"no type":          func(a *eventstore.Append) { a.Events[0].Type = "" },
		"NUL in type":      func(a *eventstore.Append) { a.Events[0].Type = "a\x00" },
		"tenant not UTF-8": func(a *eventstore.Append) { a.Events[0].Tenant = "\xff" },
		"version 0":        func(a *eventstore.Append) { a.Events[0].Version = 0 },
		"schema too large": func(a *eventstore.Append) { a.Events[0].Schema = math.MaxInt16 + 1 },
		"no metadata":      func(a *eventstore.Append) { a.Events[0].Meta = nil },
		"large metadata":   func(a *eventstore.Append) { a.Events[0].Meta = make([]byte, 64<<10+1) },
		"time overflows":   func(a *eventstore.Append) { a.Events[0].At = time.Unix(1<<60, 0) },
		"gap in versions":  func(a *eventstore.Append) { a.Events = append(a.Events, event(a.Events[0].Stream, 3)) },
		"version repeated": func(a *eventstore.Append) { a.Events = append(a.Events, a.Events[0]) },
		"assert overflows": func(a *eventstore.Append) { *a = asserting(*a, uuid.New(), math.MaxInt32+1) },
		"hold alone":       func(a *eventstore.Append) { a.Events, a.Hold = nil, key },
		"release alone":    func(a *eventstore.Append) { a.Events, a.Release = nil, key },
		"no epoch":         func(a *eventstore.Append) { a.Epoch = nil },
	} {
		t.Run(name, func(t *testing.T) {
			a := n.fresh()
			spoil(&a)
			wantRefused(t, n.try(a), "cannot append")
		})
	}
	n.wantLength(0)
}

func TestPositionsHaveNoGapsUnderRivalWriters(t *testing.T) {
	t.Parallel()
	const writers, rounds = 8, 20
	first, contested := newNode(t), uuid.New()
	nodes := []node{first, first.peer()}
	var group errgroup.Group
	for w := range writers {
		group.Go(func() error {
			n, own := nodes[w%2], uuid.New()
			for version := 1; version <= rounds; version++ {
				err := n.try(n.change(event(contested, version), event(uuid.New(), 1)))
				if _, lost := errors.AsType[*eventstore.StaleError](err); err != nil && !lost {
					return err
				}
				if err := n.try(n.change(event(own, version))); err != nil {
					return err
				}
			}
			return nil
		})
	}
	must(t, group.Wait())
	first.wantLength(writers*rounds + 2*rounds)
	equal(t, "appends whose events are not adjacent", value[int](first, `
		select count(*) from (
			select from countersign.events group by append_id having max(position) - min(position) >= count(*)) split`), 0)
}

func TestAppendLeavesEveryEarlierRowUntouched(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	stream := n.fill(1)
	before := n.dump()
	n.write(event(stream, 2))
	after := make(map[string]bool)
	for _, row := range n.dump() {
		after[row] = true
	}
	for _, row := range before {
		equal(t, "kept "+row, after[row], true)
	}
	equal(t, "rows added", len(after)-len(before), 1)
}

func TestQueuedAppendOutlivesItsContext(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	openGate, done := n.shutGate(), make(chan error, 1)
	ctx, cancel := context.WithCancel(t.Context())
	go func() { done <- n.Append(ctx, n.fresh()) }()
	n.awaitBlocked(1)
	cancel()
	openGate()
	must(t, receive(t, done))
	n.wantLength(1)
}

func TestWritesWaitForTheDiskWhateverTheDatabaseDefault(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	n.setDefault("synchronous_commit = off")
	n.exec(`create function insist() returns trigger language plpgsql as $$
		begin
			if current_setting('synchronous_commit') = 'off' then raise 'a hasty commit to %', tg_table_name; end if;
			return null;
		end $$`)
	for _, table := range []string{"events", "keys", "blobs"} {
		n.exec("create constraint trigger insist after insert on countersign." + table +
			" initially deferred for each row execute function insist()")
	}
	n.peer().write(secret(uuid.New(), large))
}
