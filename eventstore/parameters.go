package eventstore

import (
	"context"
	"encoding/binary"
	"sync"

	"github.com/jackc/pgx/v5"
)

// parameters are a statement's arguments in Postgres's binary form, in one buffer that is used again. pgx would
// box every element of a batch and grow a new buffer for each commit, which was a fifth of a command's garbage.
type parameters struct {
	buffer []byte
	ends   []int
}

var spareParameters = sync.Pool{New: func() any { return new(parameters) }}

func (w *parameters) release() {
	w.buffer, w.ends = w.buffer[:0], w.ends[:0]
	spareParameters.Put(w)
}

// scalar adds a parameter that is no array. An empty one is NULL.
func (w *parameters) scalar(value []byte) {
	w.buffer = append(w.buffer, value...)
	w.ends = append(w.ends, len(w.buffer))
}

// array adds a parameter with one element of the type oid for each row. element calls one of the methods below.
// With no rows it is NULL, which costs the server less.
func array[Row any](w *parameters, oid uint32, rows []Row, element func(*Row)) {
	if len(rows) == 0 {
		w.scalar(nil)
		return
	}
	const dimensions, flags, lowerBound = 1, 0, 1
	for _, field := range [...]uint32{dimensions, flags, oid, uint32(len(rows)), lowerBound} {
		w.buffer = binary.BigEndian.AppendUint32(w.buffer, field)
	}
	for i := range rows {
		element(&rows[i])
	}
	w.scalar(nil)
}

// bytes writes nil as NULL.
func (w *parameters) bytes(value []byte) {
	if value == nil {
		w.buffer = append(w.buffer, 0xff, 0xff, 0xff, 0xff)
		return
	}
	w.buffer = appendField(w.buffer, value)
}

func (w *parameters) text(value string) { w.buffer = appendField(w.buffer, value) }

// integer writes a value of 2, 4 or 8 bytes.
func (w *parameters) integer(size int, value int64) {
	var whole [8]byte
	binary.BigEndian.PutUint64(whole[:], uint64(value))
	w.buffer = appendField(w.buffer, whole[len(whole)-size:])
}

var allBinary = []int16{pgx.BinaryFormatCode}

// queryRow runs a statement that gives one row, and returns once the server is ready for the next.
func (w *parameters) queryRow(ctx context.Context, conn *pgx.Conn, sql string, targets ...any) error {
	statement, err := conn.Prepare(ctx, sql, sql)
	if err != nil {
		return err
	}
	values, start := make([][]byte, len(w.ends)), 0
	for i, end := range w.ends {
		if end > start {
			values[i], start = w.buffer[start:end], end
		}
	}
	result := conn.PgConn().ExecStatement(ctx, statement, values, allBinary, allBinary)
	_, err = pgx.ForEachRow(pgx.RowsFromResultReader(conn.TypeMap(), result), targets, func() error { return nil })
	return err
}
