package eventstore_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/countersign-engine/countersign/eventstore"
)

func (n node) tryChange(change eventstore.Change) error {
	a := n.fresh()
	a.Change = &change
	return n.try(a)
}

// renew brings the node to the epoch in force, as any append would.
func (n node) renew() {
	n.t.Helper()
	wantStale(n.t, n.try(n.fresh()))
}

func (n node) position() int64 {
	n.t.Helper()
	position, err := n.Position(n.t.Context())
	must(n.t, err)
	return position
}

func TestAChangeIsCommittedOnlyWithItsEvents(t *testing.T) {
	t.Parallel()
	n, id := newNode(t), uuid.New()
	taken := n.fill(1)
	a := n.change(event(taken, 1))
	a.Change = new(n.Keep(id, []byte("a value")))
	wantStale(t, n.try(a), taken)
	_, err := n.Value(t.Context(), id)
	wantIs(t, err, eventstore.ErrNoValue)
	wantRefused(t, n.try(eventstore.Append{Epoch: n.Epoch(), Change: a.Change}), "without an event")

	must(t, n.tryChange(*a.Change))
	kept, err := n.peer().Value(t.Context(), id)
	must(t, err)
	equal(t, "the value", string(kept), "a value")
	n.exec("update countersign.keys set subject = $1", taken)
	_, err = n.Value(t.Context(), taken)
	wantIs(t, err, eventstore.ErrDamaged)
}

func TestNothingIsSealedUnderAnErasedKey(t *testing.T) {
	t.Parallel()
	n, ann := newNode(t), uuid.New()
	other, before, quiet := n.peer(), secret(ann, "before"), n.position()
	other.write(before)
	wantStale(t, n.tryChange(eventstore.Erase(ann, time.Now(), quiet)), ann)
	equal(t, "after a refused erasure", string(n.read(before.Stream)[0].Content), "before")

	late, after, epoch := secret(ann, "late"), secret(ann, "after"), other.Epoch()
	late.Gathered = time.Now().Add(-time.Second)
	must(t, n.tryChange(eventstore.Erase(ann, time.Now(), n.position())))
	after.Gathered = time.Now().Add(time.Second)
	wantStale(t, other.try(other.change(after)))
	equal(t, "the epoch continues", other.Epoch().Continues(epoch) && other.Epoch().After == 0, true)
	other.write(late, after)
	for i, e := range n.read(before.Stream, late.Stream, after.Stream) {
		equal(t, "content", string(e.Content), []string{"", "", "after"}[i])
	}
	n.wantLength(4)
}

func (n node) overdue(before time.Time) []eventstore.Overdue {
	n.t.Helper()
	batch, _, err := n.TakeOverdue(n.t.Context(), eventstore.Term{Tenant: "clinic", Kinds: []string{"noted"}, Before: before}, time.Now(), before)
	must(n.t, err)
	return batch
}

func TestOnlyOverdueContentIsBlanked(t *testing.T) {
	t.Parallel()
	n, ann, cutoff := newNode(t), uuid.New(), time.Now().Add(-time.Hour)
	old := func(content string) eventstore.Event {
		e := secret(ann, content)
		e.At = cutoff.Add(-time.Minute)
		return e
	}
	ahead, small, big, foreign, lasting, young := old("ahead"), old("small"), old(large), old("foreign"), old("lasting"), secret(ann, "young")
	ahead.At, foreign.Tenant, lasting.Type, young.Stream, young.Version = time.Now().Add(time.Hour), "other", "catalog.published", small.Stream, 2
	n.write(ahead, small, big, foreign, lasting, young)

	equal(t, "overdue streams", len(n.overdue(cutoff)), 2)
	equal(t, "overdue once the term is longer", len(n.overdue(cutoff.Add(-time.Hour))), 0)
	must(t, n.tryChange(eventstore.Blank(n.overdue(cutoff))))
	for i, e := range n.read(ahead.Stream, small.Stream, big.Stream, foreign.Stream, lasting.Stream) {
		equal(t, "content", string(e.Content), []string{"ahead", "", "", "foreign", "lasting", "young"}[i])
	}
	equal(t, "blobs", value[int](n, "select count(*) from countersign.blobs"), 0)
	equal(t, "overdue afterwards", len(n.overdue(cutoff)), 0)
	n.wantLength(7)
}

func TestABacklogIsBlankedInBoundedBatches(t *testing.T) {
	t.Parallel()
	n, ann, events := newNode(t), uuid.New(), make([]eventstore.Event, 4500)
	for i := range events {
		events[i] = secret(ann, diagnosis)
	}
	n.write(events...)
	for _, want := range []int{2000, 2000, 500} {
		batch := n.overdue(time.Now())
		equal(t, "a batch", len(batch), want)
		must(t, n.tryChange(eventstore.Blank(batch)))
		n.renew()
	}
	equal(t, "ciphertexts left", value[int](n, "select count(content) from countersign.events"), 0)
	n.wantLength(4503)
}

func TestOnlyTheBlobOfAFailedAppendIsDropped(t *testing.T) {
	t.Parallel()
	n, kept := newNode(t), secret(uuid.New(), large)
	n.write(kept)
	wantStale(t, n.try(n.change(kept)), kept.Stream)
	for _, step := range []struct {
		age   time.Duration
		blobs int
	}{{time.Hour, 2}, {-time.Hour, 1}} {
		must(t, n.DropOrphans(t.Context(), time.Now().Add(-step.age)))
		equal(t, "blobs", value[int](n, "select count(*) from countersign.blobs"), step.blobs)
	}
	equal(t, "the committed blob opens", string(n.read(kept.Stream)[0].Content) == large, true)
}

func (n node) addRingKey() eventstore.RingKey {
	n.t.Helper()
	key, err := eventstore.AddRingKey(n.config.KeyRing)
	must(n.t, err)
	must(n.t, n.ReloadRing(n.t.Context()))
	return key
}

func (n node) wraps(key eventstore.RingKey) int64 {
	n.t.Helper()
	_, wraps, err := n.RingUse(n.t.Context())
	must(n.t, err)
	return wraps[key]
}

func TestARotationCanStopAfterAnyStep(t *testing.T) {
	t.Parallel()
	n, written := newNode(t), []uuid.UUID(nil)
	startAnew := func() {
		next, e := n.peer(), secret(uuid.New(), diagnosis)
		next.write(e)
		written = append(written, e.Stream)
		for _, e := range next.read(written...) {
			equal(t, "content", string(e.Content), diagnosis)
		}
	}
	startAnew()
	old, outdated := n.RingKeys()[0], filepath.Join(t.TempDir(), "ring.json")
	must(t, os.Link(n.config.KeyRing, outdated))
	added := n.addRingKey()
	startAnew()
	equal(t, "wrapped under a key that was only added", n.wraps(added), 0)

	must(t, n.tryChange(n.WrapWith(added)))
	startAnew()
	equal(t, "left under the old key", n.wraps(old), 2)
	retired, err := eventstore.RetireRingKeys(n.config.KeyRing, added, []eventstore.RingKey{old, added})
	must(t, err)
	equal(t, "retired while needed", len(retired), 0)
	_, err = eventstore.RetireRingKeys(outdated, added, nil)
	wantRefused(t, err, "not a present copy")
	n.wantOpenRefused(outdated, "a copy from before a rotation")

	must(t, n.Rewrap(t.Context()))
	equal(t, "left under the old key", n.wraps(old), 0)
	next := n.addRingKey()
	_, err = eventstore.RetireRingKeys(n.config.KeyRing, added, []eventstore.RingKey{added})
	must(t, err)
	startAnew()
	equal(t, "the ring has the current key and the next", slices.Equal(n.peer().RingKeys(), []eventstore.RingKey{added, next}), true)
}

func TestNoNodeWrapsUnderAnOldKeyAfterARotation(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	unaware, old := n.peer(), n.RingKeys()[0]
	var writers errgroup.Group
	for range 4 {
		writers.Go(func() (err error) {
			for i := 0; i < 150 && err == nil; i++ {
				err = unaware.try(unaware.change(secret(uuid.New(), diagnosis)))
			}
			return err
		})
	}
	await(t, "the first keys", func() bool { return n.wraps(old) > 20 })
	must(t, n.tryChange(n.WrapWith(n.addRingKey())))
	must(t, n.Rewrap(t.Context()))
	must(t, writers.Wait())
	unaware.write(secret(uuid.New(), diagnosis))
	equal(t, "left under the old key", n.wraps(old), 0)
}
