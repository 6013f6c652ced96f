package eventstore

import (
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgtype"
)

const maxBatchBytes = 1 << 20

// pending is an append on its way through the committer.
type pending struct {
	Append
	expects  []Expect
	rows     []row
	size     int
	deadline time.Time
	// doubted is set once the append has been sent without an answer.
	doubted bool
	done    chan error
}

// splitBatch takes the appends that can be checked as one set. One that touches what an earlier one
// writes waits, since the set is checked before any of it is written.
func splitBatch(queue []*pending, most int) (batch, rest []*pending) {
	written := make(map[uuid.UUID]bool, 2*min(most, len(queue)))
	size := 0
	for i, p := range queue {
		if len(batch) == most || len(batch) > 0 && size+p.size > maxBatchBytes {
			return batch, append(rest, queue[i:]...)
		}
		if len(batch) > 0 && (p.Epoch != batch[0].Epoch || p.touches(written)) {
			rest = append(rest, p)
			continue
		}
		batch = append(batch, p)
		size += p.size
		for i := range p.Events {
			written[p.Events[i].Stream] = true
		}
		for _, x := range p.Hold {
			written[x.Key] = true
		}
		for _, x := range p.Release {
			written[x.Key] = true
		}
	}
	return batch, rest
}

func (p *pending) touches(written map[uuid.UUID]bool) bool {
	keyWritten := func(x Exclusion) bool { return written[x.Key] }
	return slices.ContainsFunc(p.expects, func(x Expect) bool { return written[x.Stream] }) ||
		slices.ContainsFunc(p.Free, func(key uuid.UUID) bool { return written[key] }) ||
		slices.ContainsFunc(p.Hold, keyWritten) || slices.ContainsFunc(p.Release, keyWritten)
}

// epochCondition is the index by which the database reports an ended epoch.
const epochCondition = 0

// conditions are distinct expectations, as the parallel arrays that the database checks.
type conditions struct {
	index    map[Expect]int32
	streams  uuids
	versions []int32
}

func newConditions(room int) conditions {
	return conditions{index: make(map[Expect]int32, room), streams: make(uuids, 0, room), versions: make([]int32, 0, room)}
}

func (c *conditions) expect(expects []Expect) {
	for _, x := range expects {
		if c.index[x] == 0 {
			c.streams = append(c.streams, pgUUID(x.Stream))
			c.versions = append(c.versions, int32(x.Version))
			c.index[x] = int32(len(c.streams))
		}
	}
}

// failed returns the streams among expects whose indexes the database reported.
func (c *conditions) failed(stale []int32, expects []Expect) (streams []uuid.UUID) {
	for _, x := range expects {
		if slices.Contains(stale, c.index[x]) {
			streams = append(streams, x.Stream)
		}
	}
	return streams
}

type uuids = pgtype.FlatArray[pgtype.UUID]

func pgUUID(id uuid.UUID) pgtype.UUID { return pgtype.UUID{Bytes: id, Valid: true} }

func pgUUIDs(ids []uuid.UUID) uuids {
	converted := make(uuids, len(ids))
	for i, id := range ids {
		converted[i] = pgUUID(id)
	}
	return converted
}
