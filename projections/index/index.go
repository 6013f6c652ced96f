// Package index keeps the tables by which a tenant's documents are searched. They hold ids, counts and keyed
// digests of terms, and can be made again from the log.
package index

import (
	"context"
	"embed"
	"encoding/binary"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/countersign-engine/countersign/domain/retrieval"
	"github.com/countersign-engine/countersign/eventstore"
)

var (
	//go:embed migrations/*.sql
	migrations embed.FS
	//go:embed sql/rank.sql
	rankSQL string
)

const (
	queryTimeout = 30 * time.Second
	// sample is the most postings that a search reads of one term.
	sample = 1000
)

// Index reads and maintains the tables.
type Index struct {
	store *eventstore.Store
}

// Part is this package's tables.
var Part = eventstore.Part{Name: "index", Files: migrations}

// Open migrates the tables.
func Open(ctx context.Context, store *eventstore.Store) (*Index, error) {
	return &Index{store}, store.Migrate(ctx, Part)
}

// A frozen node must not keep a build's lock, and what a crash loses is indexed again.
var indexTx = pgx.TxOptions{BeginQuery: "begin; set local idle_in_transaction_session_timeout = '5s'; set local synchronous_commit = off"}

func (x *Index) transact(ctx context.Context, work func(context.Context, pgx.Tx) error) error {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	return eventstore.Unavailable(pgx.BeginTxFunc(ctx, x.store.Pool(), indexTx, func(tx pgx.Tx) error { return work(ctx, tx) }))
}

// query returns ErrOvertaken unless the build is still there afterwards, and so was whole while it was read.
func query[T any](ctx context.Context, x *Index, b Build, scan pgx.RowToFunc[T], sql string, args ...any) (found []T, err error) {
	err = x.transact(ctx, func(ctx context.Context, tx pgx.Tx) (err error) {
		rows, _ := tx.Query(ctx, sql, args...)
		if found, err = pgx.CollectRows(rows, scan); err != nil {
			return err
		}
		return onOneBuild(tx.Exec(ctx, "select from countersign.index_builds where id = $1", b.ID))
	})
	return found, err
}

func onOneBuild(done pgconn.CommandTag, err error) error {
	if err == nil && done.RowsAffected() == 0 {
		return ErrOvertaken
	}
	return err
}

// digest differs between tenants, so the tables do not show what two have in common.
func (x *Index) digest(tenant, term string) int64 {
	sum := x.store.Derive("term", tenant, term)
	return int64(binary.BigEndian.Uint64(sum[:]))
}

// Hit is a passage of one version of a document.
type Hit struct {
	Document uuid.UUID
	Version  int
	Passage  int
	Score    float64
}

// Rank returns the passages that fit a question, the best first.
func (x *Index) Rank(ctx context.Context, b Build, question string, limit int) ([]Hit, error) {
	var (
		terms    []int64
		evidence []float32
	)
	asked := retrieval.Ask(question)
	// A fixed order makes scores add up alike each time.
	for _, term := range slices.Sorted(maps.Keys(asked)) {
		terms, evidence = append(terms, x.digest(b.Tenant, term)), append(evidence, asked[term])
	}
	return query(ctx, x, b, pgx.RowToStructByPos[Hit], rankSQL, pgx.NamedArgs{
		"build": b.ID, "terms": terms, "evidence": evidence, "limit": limit, "sample": sample,
	})
}

// Listed is a document at the version that a build has.
type Listed struct {
	ID      uuid.UUID
	Version int32
}

// List returns the documents whose ids follow one, in order.
func (x *Index) List(ctx context.Context, b Build, after uuid.UUID, limit int) ([]Listed, error) {
	return query(ctx, x, b, pgx.RowToStructByPos[Listed],
		"select id, version from countersign.index_documents where build = $1 and id > $2 order by id limit $3", b.ID, after, limit)
}
