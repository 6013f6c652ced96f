package eventstore_test

import (
	"errors"
	"testing"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/eventstore"
)

func (n node) charging(charges ...eventstore.Charge) eventstore.Append {
	a := n.fresh()
	a.Charges = charges
	return a
}

func (n node) counter(key uuid.UUID) int64 {
	n.t.Helper()
	values, err := n.Counters(n.t.Context(), key)
	must(n.t, err)
	return values[0]
}

func TestRivalChargesFillACounterAndNeverPassIt(t *testing.T) {
	t.Parallel()
	a := newNode(t)
	b, key := a.peer(), uuid.New()
	var results []<-chan error
	for i := range 200 {
		n := []node{a, b}[i%2]
		results = append(results, n.begin(n.charging(eventstore.Charge{Key: key, Amount: 10, Limit: 1005})))
	}
	refused := 0
	for _, result := range results {
		err := <-result
		if over, ok := errors.AsType[*eventstore.OverError](err); ok {
			equal(t, "the refusal", *over, eventstore.OverError{Key: key, By: 5})
			refused++
		} else {
			must(t, err)
		}
	}
	equal(t, "refusals", refused, 100)
	equal(t, "the counter", a.counter(key), 1000)
	a.wantLength(100)
}

func TestAnAppendMovesAllItsCountersOrNone(t *testing.T) {
	t.Parallel()
	n, roomy, tight := newNode(t), uuid.New(), uuid.New()
	if n.try(n.charging(eventstore.Charge{Key: roomy, Amount: 7}, eventstore.Charge{Key: tight, Amount: 7, Limit: 6})) == nil {
		t.Fatal("a charge passed its limit")
	}
	stale := n.charging(eventstore.Charge{Key: roomy, Amount: 7})
	stale.Asserts = []eventstore.Expect{{Stream: uuid.New(), Version: 1}}
	if n.try(stale) == nil {
		t.Fatal("a stale append was committed")
	}
	equal(t, "the counter", n.counter(roomy), 0)
	n.wantLength(0)
}

func TestACounterIsRaisedToItsFloorAndCanFall(t *testing.T) {
	t.Parallel()
	n, key := newNode(t), uuid.New()
	must(t, n.try(n.charging(eventstore.Charge{Key: key, Floor: 100, Amount: 5, Limit: 105})))
	must(t, n.try(n.charging(eventstore.Charge{Key: key, Floor: 50, Amount: 5})))
	must(t, n.try(n.charging(eventstore.Charge{Key: key, Amount: -8})))
	equal(t, "the counter", n.counter(key), 102)
}
