package eventstore

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/binary"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

//go:embed sql/append.sql
var appendSQL string

// postgresEpoch is the year 2000 in Unix microseconds, from which Postgres counts time.
const postgresEpoch = 946_684_800_000_000

// call is a batch laid out for the append function, and then what that answered.
type call struct {
	epoch *Epoch
	conditions
	tally         tally
	free          []uuid.UUID
	hold, release []Exclusion
	rows          []*row

	// head is the log's new end. It has no hash unless the batch was committed.
	head Head
	// after is the hash that the batch followed, if the guess was right.
	after       []byte
	stale, held pgtype.FlatArray[int32]
	counted     pgtype.FlatArray[int64]
}

func newCall(batch []*pending) *call {
	c := &call{epoch: batch[0].Epoch, tally: newTally(batch), conditions: newConditions(2 * len(batch)), rows: make([]*row, 0, 2*len(batch))}
	for _, p := range batch {
		c.expect(p.expects)
		c.free = append(c.free, p.Free...)
		c.hold = append(c.hold, p.Hold...)
		c.release = append(c.release, p.Release...)
		for i := range p.rows {
			c.rows = append(c.rows, &p.rows[i])
		}
	}
	return c
}

func (c *call) committed() bool { return c.head.Hash != nil }

// send chains the events on to guess, which spares the database that work unless another process has appended since.
func (c *call) send(ctx context.Context, conn *pgx.Conn, guess Head) error {
	w := spareParameters.Get().(*parameters)
	defer w.release()
	c.writeConditions(w)
	writeExclusions(w, c.hold)
	writeExclusions(w, c.release)
	expected := c.writeChain(w, guess)
	c.writeEvents(w)
	err := w.queryRow(ctx, conn, appendSQL, &c.head.Position, &c.head.Hash, &c.stale, &c.held, &c.counted)
	if bytes.Equal(c.head.Hash, expected.Hash) {
		c.after = guess.Hash
	}
	return err
}

func (c *call) writeConditions(w *parameters) {
	id := func(id *pgtype.UUID) { w.bytes(id.Bytes[:]) }
	w.scalar(c.epoch.id[:])
	w.scalar(binary.BigEndian.AppendUint64(nil, uint64(c.epoch.seen.Load())))
	array(w, pgtype.UUIDOID, c.streams, id)
	array(w, pgtype.Int4OID, c.versions, func(version *int32) { w.integer(4, int64(*version)) })
	array(w, pgtype.UUIDOID, c.free, func(key *uuid.UUID) { w.bytes(key[:]) })
	array(w, pgtype.UUIDOID, c.tally.keys, id)
	for _, numbers := range [...][]int64{c.tally.amounts, c.tally.floors, c.tally.ceilings} {
		array(w, pgtype.Int8OID, numbers, func(n *int64) { w.integer(8, *n) })
	}
}

func writeExclusions(w *parameters, exclusions []Exclusion) {
	array(w, pgtype.UUIDOID, exclusions, func(x *Exclusion) { w.bytes(x.Key[:]) })
	array(w, pgtype.UUIDOID, exclusions, func(x *Exclusion) { w.bytes(x.Holder[:]) })
}

func (c *call) writeChain(w *parameters, guess Head) (end Head) {
	w.scalar(guess.Hash)
	c.column(w, pgtype.ByteaOID, func(r *row) {
		guess = guess.extend(r.digest)
		w.bytes(guess.Hash)
	})
	for _, r := range c.rows {
		w.buffer = append(w.buffer, r.digest[:]...)
	}
	w.scalar(nil)
	return guess
}

func (c *call) writeEvents(w *parameters) {
	c.column(w, pgtype.Int8OID, func(r *row) { w.integer(8, r.appendID) })
	c.column(w, pgtype.TimestamptzOID, func(r *row) { w.integer(8, r.At.UnixMicro()-postgresEpoch) })
	c.column(w, pgtype.UUIDOID, func(r *row) { w.bytes(r.Stream[:]) })
	c.column(w, pgtype.UUIDOID, func(r *row) { w.bytes(r.Trace[:]) })
	c.column(w, pgtype.UUIDOID, func(r *row) { w.bytes(r.Subject[:]) })
	c.column(w, pgtype.UUIDOID, func(r *row) { w.bytes(r.keyColumn()) })
	c.column(w, pgtype.Int4OID, func(r *row) { w.integer(4, int64(r.Version)) })
	c.column(w, pgtype.Int2OID, func(r *row) { w.integer(2, int64(r.Schema)) })
	c.column(w, pgtype.TextOID, func(r *row) { w.text(r.Type) })
	c.column(w, pgtype.TextOID, func(r *row) { w.text(r.Tenant) })
	c.column(w, pgtype.ByteaOID, func(r *row) { w.bytes(r.blobDigest) })
	c.column(w, pgtype.ByteaOID, func(r *row) { w.bytes(r.content) })
	c.column(w, pgtype.ByteaOID, func(r *row) { w.bytes(r.Meta) })
}

func (c *call) column(w *parameters, oid uint32, element func(*row)) {
	array(w, oid, c.rows, func(r **row) { element(*r) })
}

// conflict returns the condition of one append that the database reported as failed, if there is one.
func (c *call) conflict(p *pending) error {
	if streams := c.failed(c.stale, p.expects); len(streams) > 0 {
		return &StaleError{Streams: streams}
	}
	for _, index := range c.held {
		if key := c.free[index-1]; slices.Contains(p.Free, key) {
			return &HeldError{Key: key}
		}
	}
	return c.tally.admit(p.Charges, c.counted)
}
