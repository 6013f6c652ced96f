package eventstore

import (
	"context"
	_ "embed"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
)

var (
	//go:embed sql/overdue_find.sql
	findOverdueSQL string
	//go:embed sql/overdue_take.sql
	takeOverdueSQL string
	//go:embed sql/blank.sql
	blankSQL string
	//go:embed sql/drop_orphans.sql
	dropOrphansSQL string
)

// The bounds on one round of retention. An event weighs 1, and 1 more for each 8 KiB in its row.
const (
	scanEvents  = 20_000
	takeStreams = 2_000
	takeWeight  = 8_000
)

// Term selects the content that a tenant may no longer keep.
type Term struct {
	Tenant string
	// Kinds are the event types that it applies to, up to their first dot.
	Kinds []string
	// Before is the time from which content is kept.
	Before time.Time
}

// Overdue is a stream whose content is past its term, up to a version.
type Overdue struct {
	Stream, Subject uuid.UUID
	Version         int
	// Type, Schema and Meta are those of the stream's first event.
	Type   string
	Schema int
	Meta   []byte
}

// TakeOverdue returns a batch of overdue streams, and whether more may be waiting. Those that are not
// blanked come up once more at the time again, and other nodes leave them alone until then.
func (s *Store) TakeOverdue(ctx context.Context, term Term, now, again time.Time) (batch []Overdue, more bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, followTimeout)
	defer cancel()
	var scanned int
	err = s.pool.QueryRow(ctx, findOverdueSQL, pgx.QueryExecModeCacheDescribe, term.Tenant, term.Kinds, term.Before, now, scanEvents).Scan(&scanned)
	if err != nil {
		return nil, false, Unavailable(err)
	}
	rows, _ := s.pool.Query(ctx, takeOverdueSQL, pgx.QueryExecModeCacheDescribe, term.Tenant, term.Before, now, again, takeStreams, takeWeight)
	if batch, err = pgx.CollectRows(rows, pgx.RowToStructByPos[Overdue]); err != nil {
		return nil, false, Unavailable(err)
	}
	err = s.pool.QueryRow(ctx, "select exists (select from countersign.overdue where tenant = $1 and due <= $2)", term.Tenant, now).Scan(&more)
	return batch, more || scanned == scanEvents, Unavailable(err)
}

// Blank destroys the streams' overdue ciphertext, and keeps its digest for the chain.
func Blank(batch []Overdue) Change {
	streams, versions := make(uuids, len(batch)), make([]int32, len(batch))
	for i, overdue := range batch {
		streams[i], versions[i] = pgUUID(overdue.Stream), int32(overdue.Version)
	}
	return Change{purges: true, apply: func(ctx context.Context, tx pgx.Tx) error {
		_, err := tx.Exec(ctx, blankSQL, pgx.QueryExecModeCacheDescribe, streams, versions)
		return err
	}}
}

// Shred is Blank for one stream. It leaves every node its caches, so it is only for content that none of them keeps,
// or that a later event in the same commit supersedes.
func Shred(stream uuid.UUID, upTo int) Change {
	return Change{apply: Blank([]Overdue{{Stream: stream, Version: upTo}}).apply}
}

// DropOrphans deletes some of the blobs that were stored before the time for an append that then failed.
func (s *Store) DropOrphans(ctx context.Context, before time.Time) error {
	ctx, cancel := context.WithTimeout(ctx, followTimeout)
	defer cancel()
	_, err := s.pool.Exec(ctx, dropOrphansSQL, before)
	return Unavailable(err)
}
