package index

import (
	"context"
	_ "embed" // The statements are kept in files.
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/countersign-engine/countersign/domain/document"
	"github.com/countersign-engine/countersign/eventstore"
)

var (
	//go:embed sql/remove.sql
	removeSQL string
	//go:embed sql/sweep.sql
	sweepSQL string
)

// ErrOvertaken means that somebody else has advanced or replaced a build. Nothing was written.
var ErrOvertaken = errors.New("the build has moved on")

// Build is one index of one tenant, as it stood when it was read.
type Build struct {
	ID     int
	Tenant string
	// Changes counts the tenant's changes that it has seen.
	Changes             int
	Documents, Passages int
	BuiltAt             time.Time
}

const buildColumns = "id, tenant, changes, documents, passages, built_at"

// Live returns the build that searches use. If the tenant has none, it begins one.
func (x *Index) Live(ctx context.Context, tenant string) (Build, error) {
	for {
		b, err := x.build(ctx, "select "+buildColumns+" from countersign.index_builds where tenant = $1 and state = 'live'", tenant)
		if errors.Is(err, pgx.ErrNoRows) {
			b, err = x.build(ctx, "insert into countersign.index_builds (tenant, state) values ($1, 'live') on conflict do nothing returning "+buildColumns, tenant)
		}
		if !errors.Is(err, pgx.ErrNoRows) {
			return b, err
		}
	}
}

// Begin returns an empty build, which no search uses until it is promoted.
func (x *Index) Begin(ctx context.Context, tenant string) (Build, error) {
	return x.build(ctx, "insert into countersign.index_builds (tenant, state) values ($1, 'filling') returning "+buildColumns, tenant)
}

func (x *Index) build(ctx context.Context, sql, tenant string) (Build, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	rows, _ := x.store.Pool().Query(ctx, sql, tenant)
	b, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[Build])
	return b, eventstore.Unavailable(err)
}

// Revision is a document as the log has it, at or after a change.
type Revision struct {
	ID      uuid.UUID
	Version int
	document.Document
}

// Advance applies the changes that follow the build's own, one revision for each.
func (x *Index) Advance(ctx context.Context, b Build, revisions []Revision) (Build, error) {
	indexed, err := x.versions(ctx, b, revisions)
	if err != nil {
		return b, err
	}
	before, statements, added := b, new(pgx.Batch), additions{digests: map[string]int64{}}
	for _, r := range revisions {
		// A document that changed many times is indexed at its latest version the first time.
		if b.Changes++; indexed[r.ID] == r.Version {
			continue
		}
		if indexed[r.ID] > 0 {
			statements.Queue(removeSQL, b.ID, r.ID)
		}
		if indexed[r.ID] = r.Version; r.Exists() {
			added.add(x, b, r)
		}
	}
	statements.Queue("update countersign.index_builds set documents = documents + $2, passages = passages + $3 where id = $1",
		b.ID, len(added.documents), added.passages)
	return b, x.transact(ctx, func(ctx context.Context, tx pgx.Tx) error {
		if err := move(ctx, tx, before, "changes = $3", b.Changes); err != nil {
			return err
		}
		if err := tx.SendBatch(ctx, statements).Close(); err != nil {
			return err
		}
		return added.copy(ctx, tx, b)
	})
}

func (x *Index) versions(ctx context.Context, b Build, revisions []Revision) (map[uuid.UUID]int, error) {
	ids := make([]uuid.UUID, len(revisions))
	for i, r := range revisions {
		ids[i] = r.ID
	}
	found, err := query(ctx, x, b, pgx.RowToStructByNameLax[Hit], `
		select id document, d.version from unnest($2::uuid[]) u(id),
			lateral (select version from countersign.index_documents where build = $1 and id = u.id offset 0) d`, b.ID, ids)
	versions := map[uuid.UUID]int{}
	for _, d := range found {
		versions[d.Document] = d.Version
	}
	return versions, err
}

// move changes a build that still stands as it was read, and holds its lock until the commit.
func move[T any](ctx context.Context, tx pgx.Tx, b Build, assignment string, value T) error {
	return onOneBuild(tx.Exec(ctx, "update countersign.index_builds set "+assignment+" where id = $1 and changes = $2 and state <> 'retired'", b.ID, b.Changes, value))
}

// Promote makes the build live, and retires the live one and any that began earlier.
func (x *Index) Promote(ctx context.Context, b Build) error {
	return x.transact(ctx, func(ctx context.Context, tx pgx.Tx) error {
		_, err := tx.Exec(ctx, "update countersign.index_builds set state = 'retired' where tenant = $1 and (id < $2 or state = 'live')", b.Tenant, b.ID)
		if err != nil {
			return err
		}
		return move(ctx, tx, b, "state = $3", "live")
	})
}

// Sweep removes the tenant's retired builds. It reads the whole table, so it has no time limit of its own.
func (x *Index) Sweep(ctx context.Context, tenant string) error {
	_, err := x.store.Pool().Exec(ctx, sweepSQL, tenant)
	return eventstore.Unavailable(err)
}
