package eventstore

import (
	"context"
	"math"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
)

// Charge moves a counter with an append. Counters are checked under the log's lock, so any number of rivals
// for one of them commit in one batch, where a stream's version would let only one through.
type Charge struct {
	Key    uuid.UUID
	Amount int64
	// Floor is what a lower counter is first raised to, which lets a counter stand for a time.
	Floor int64
	// Limit, unless it is 0, is the most that the counter may hold after the charge.
	Limit int64
}

// OverError means that a charge would have taken its counter past its limit. Nothing was written.
type OverError struct {
	Key uuid.UUID
	By  int64
}

func (e *OverError) Error() string { return "a counter would pass its limit" }

// Counters returns the counters' values, in the order of the keys. One that was never charged is 0.
func (s *Store) Counters(ctx context.Context, keys ...uuid.UUID) ([]int64, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	rows, _ := s.pool.Query(ctx, "select unnest(countersign.counted($1))", pgUUIDs(keys))
	values, err := pgx.CollectRows(rows, pgx.RowTo[int64])
	return values, Unavailable(err)
}

// tally is a batch's charges, summed by counter.
type tally struct {
	index           map[uuid.UUID]int
	keys            uuids
	amounts, floors []int64
	// ceilings are the most that each counter may hold beforehand if every charge is to fit.
	ceilings []int64
}

func newTally(batch []*pending) (t tally) {
	for _, p := range batch {
		for _, c := range p.Charges {
			i := t.place(c)
			t.amounts[i] += c.Amount
			t.floors[i] = min(t.floors[i], c.Floor)
			if c.Limit > 0 {
				t.ceilings[i] = min(t.ceilings[i], c.Limit-t.amounts[i])
			}
		}
	}
	return t
}

func (t *tally) place(c Charge) int {
	if t.index == nil {
		t.index = map[uuid.UUID]int{}
	}
	if _, known := t.index[c.Key]; !known {
		t.index[c.Key] = len(t.keys)
		t.keys, t.amounts = append(t.keys, pgUUID(c.Key)), append(t.amounts, 0)
		t.floors, t.ceilings = append(t.floors, c.Floor), append(t.ceilings, math.MaxInt64)
	}
	return t.index[c.Key]
}

// admit adds an append's charges to values, which the database gave for a batch that did not fit, unless
// one of them would pass its limit.
func (t tally) admit(charges []Charge, values []int64) error {
	if values == nil {
		return nil
	}
	after := slices.Clone(values)
	for _, c := range charges {
		i := t.index[c.Key]
		if after[i] = max(after[i], t.floors[i]) + c.Amount; c.Limit > 0 && after[i] > c.Limit {
			return &OverError{Key: c.Key, By: after[i] - c.Limit}
		}
	}
	copy(values, after)
	return nil
}
