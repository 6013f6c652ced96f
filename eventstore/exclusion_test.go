package eventstore_test

import (
	"errors"
	"testing"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/eventstore"
)

func needing(a eventstore.Append, keys ...uuid.UUID) eventstore.Append {
	a.Free = keys
	return a
}

func holding(a eventstore.Append, key, holder uuid.UUID) eventstore.Append {
	a.Hold = []eventstore.Exclusion{{Key: key, Holder: holder}}
	return a
}

func releasing(a eventstore.Append, key, holder uuid.UUID) eventstore.Append {
	a.Release = []eventstore.Exclusion{{Key: key, Holder: holder}}
	return a
}

// taking starts a new stream that holds the key, if the key is free.
func (n node) taking(key uuid.UUID) eventstore.Append {
	a := n.fresh()
	return holding(needing(a, key), key, a.Events[0].Stream)
}

func (n node) hold(key uuid.UUID) (holder uuid.UUID) {
	n.t.Helper()
	a := n.taking(key)
	must(n.t, n.try(a))
	return a.Events[0].Stream
}

func (n node) wantHolder(key, want uuid.UUID) {
	n.t.Helper()
	holder, err := n.Holder(n.t.Context(), key)
	must(n.t, err)
	equal(n.t, "the holder", holder, want)
}

func wantHeld(t *testing.T, err error, key uuid.UUID) {
	t.Helper()
	if held, ok := errors.AsType[*eventstore.HeldError](err); !ok || held.Key != key {
		t.Fatalf("got %v, want the key %v to be held", err, key)
	}
}

func TestExclusionLastsUntilItsHolderReleasesIt(t *testing.T) {
	t.Parallel()
	n, key := newNode(t), uuid.New()
	holder, peer := n.hold(key), n.peer()
	wantHeld(t, peer.try(needing(peer.fresh(), uuid.New(), key)), key)

	must(t, n.try(releasing(n.fresh(), key, uuid.New())))
	wantStale(t, n.try(releasing(n.change(event(holder, 1)), key, holder)), holder)
	peer.wantHolder(key, holder)

	must(t, n.try(releasing(n.change(event(holder, 2)), key, holder)))
	wantStale(t, n.try(holding(n.change(event(holder, 1)), key, holder)), holder)
	peer.wantHolder(key, uuid.Nil)
	n.wantHolder(key, peer.hold(key))
	n.wantLength(4)
}

func TestKeyIsFreeOnlyOnceEveryHolderHasReleasedIt(t *testing.T) {
	t.Parallel()
	n, key, second := newNode(t), uuid.New(), uuid.New()
	first := n.hold(key)
	for range 2 {
		must(t, n.try(holding(n.fresh(), key, second)))
	}
	must(t, n.try(releasing(n.fresh(), key, first)))
	wantHeld(t, n.try(n.taking(key)), key)
	must(t, n.try(releasing(n.fresh(), key, second)))
	n.hold(key)
}

func TestQueuedAppendsTakeAnExclusionInTurn(t *testing.T) {
	t.Parallel()
	n, key := newNode(t), uuid.New()
	holder, winner := n.hold(key), n.taking(key)
	results := n.together(releasing(n.fresh(), key, holder), winner, n.taking(key))
	must(t, errors.Join(results[:2]...))
	wantHeld(t, results[2], key)
	n.wantHolder(key, winner.Events[0].Stream)
}
