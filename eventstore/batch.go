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
	// id tells this append's rows from a rival's, after a commit whose reply was lost.
	id       int64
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
func splitBatch(queue []*pending) (batch, rest []*pending) {
	written := make(map[uuid.UUID]bool, 2*len(queue))
	size := 0
	for _, p := range queue {
		if len(batch) > 0 && (p.Epoch != batch[0].Epoch || size+p.size > maxBatchBytes || p.touches(written)) {
			rest = append(rest, p)
			continue
		}
		batch = append(batch, p)
		size += p.size
		for i := range p.Events {
			written[p.Events[i].Stream] = true
		}
		for _, x := range slices.Concat(p.Hold, p.Release) {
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

func newConditions(expects []Expect) conditions {
	c := conditions{index: make(map[Expect]int32, len(expects)/2)}
	for _, x := range expects {
		if c.index[x] == 0 {
			c.streams = append(c.streams, pgUUID(x.Stream))
			c.versions = append(c.versions, int32(x.Version))
			c.index[x] = int32(len(c.streams))
		}
	}
	return c
}

// failed returns the streams among expects whose indexes the database reported.
func (c conditions) failed(stale []int32, expects []Expect) (streams []uuid.UUID) {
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

// call is a batch laid out as the arguments of the append function.
type call struct {
	conditions
	tally     tally
	free      []uuid.UUID
	arguments []any
}

func newCall(batch []*pending) call {
	var (
		c             call
		expects       = make([]Expect, 0, 4*len(batch))
		hold, release []Exclusion
		events        int
	)
	for _, p := range batch {
		expects = append(expects, p.expects...)
		c.free = append(c.free, p.Free...)
		hold = append(hold, p.Hold...)
		release = append(release, p.Release...)
		events += len(p.Events)
	}
	c.conditions, c.tally = newConditions(expects), newTally(batch)
	epoch := batch[0].Epoch
	c.arguments = slices.Concat(
		[]any{pgUUID(epoch.id), epoch.seen.Load(), c.streams, c.versions, pgUUIDs(c.free)},
		[]any{c.tally.keys, c.tally.amounts, c.tally.floors, c.tally.ceilings},
		exclusionColumns(hold), exclusionColumns(release), eventColumns(batch, events))
	return c
}

func exclusionColumns(exclusions []Exclusion) []any {
	keys, holders := make(uuids, len(exclusions)), make(uuids, len(exclusions))
	for i, x := range exclusions {
		keys[i], holders[i] = pgUUID(x.Key), pgUUID(x.Holder)
	}
	return []any{keys, holders}
}

func eventColumns(batch []*pending, n int) []any {
	var (
		appendIDs, ats                    = make([]int64, n), make([]time.Time, n)
		streams, traces, subjects, keyIDs = make(uuids, n), make(uuids, n), make(uuids, n), make(uuids, n)
		versions, schemas                 = make([]int32, n), make([]int16, n)
		types, tenants                    = make([]string, n), make([]string, n)
		metas, contents, blobs            = make([][]byte, n), make([][]byte, n), make([][]byte, n)
		digests                           = make([]byte, 0, 32*n)
	)
	i := 0
	for _, p := range batch {
		for j := range p.Events {
			e, r := &p.Events[j], &p.rows[j]
			appendIDs[i], ats[i] = p.id, e.At
			streams[i], traces[i], subjects[i] = pgUUID(e.Stream), pgUUID(e.Trace), pgUUID(e.Subject)
			keyIDs[i] = pgtype.UUID{Bytes: r.keyID, Valid: r.keyID != uuid.Nil}
			versions[i], schemas[i] = int32(e.Version), int16(e.Schema)
			types[i], tenants[i] = e.Type, e.Tenant
			metas[i], contents[i], blobs[i] = e.Meta, r.content, r.blobDigest
			digests = append(digests, r.digest[:]...)
			i++
		}
	}
	return []any{appendIDs, ats, streams, traces, subjects, keyIDs, versions, schemas, types, tenants, metas, contents, blobs, digests}
}
