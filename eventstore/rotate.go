package eventstore

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
)

const rewrapBatch = 500

// ReloadRing reads the key ring's file again. If that is lost or is not the database's own, it says so, and
// the store keeps the keys that it has.
func (s *Store) ReloadRing(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var wrapped []byte
	if err := s.pool.QueryRow(ctx, "select wrapped from countersign.installation").Scan(&wrapped); err != nil {
		return Unavailable(err)
	}
	_, r, err := openRoot(s.ringPath, wrapped)
	if err == nil {
		s.ring.Store(r)
	}
	return err
}

// RingKeys lists the keys that this node holds, oldest first.
func (s *Store) RingKeys() []RingKey { return slices.Clone(s.ring.Load().keys) }

// RingUse says which key wraps from now on, and counts what each key has wrapped.
func (s *Store) RingUse(ctx context.Context) (current RingKey, wraps map[RingKey]int64, err error) {
	rows, _ := s.pool.Query(ctx, `
		select countersign.wrapper(wrapped), count(*), bool_or(root) from (
			select wrapped, true root from countersign.installation
			union all select wrapped, false from countersign.keys where wrapped is not null) w
		group by 1`)
	var (
		key   RingKey
		count int64
		root  bool
	)
	wraps = map[RingKey]int64{}
	_, err = pgx.ForEachRow(rows, []any{&key, &count, &root}, func() error {
		if wraps[key] = count; root {
			current = key
		}
		return nil
	})
	return current, wraps, Unavailable(err)
}

// WrapWith makes a key of the ring the one that wraps, on every node. It rewraps the root key alone.
func (s *Store) WrapWith(key RingKey) Change {
	return Change{apply: func(ctx context.Context, tx pgx.Tx) error {
		r, err := s.ring.Load().wrappingWith(key)
		if err != nil {
			return err
		}
		var wrapped []byte
		if _, err := tx.Exec(ctx, "select pg_advisory_xact_lock(countersign.ring_lock_key())"); err != nil {
			return err
		}
		if err := tx.QueryRow(ctx, "select wrapped from countersign.installation").Scan(&wrapped); err != nil {
			return err
		}
		if wrapped, err = r.rewrap(wrapped, rootPurpose); err == nil {
			_, err = tx.Exec(ctx, "update countersign.installation set wrapped = $1", wrapped)
		}
		return err
	}}
}

func (r *ring) rewrap(wrapped, purpose []byte) ([]byte, error) {
	plain, err := r.Decrypt(wrapped, purpose)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return r.Encrypt(plain, purpose)
}

// Rewrap wraps under the current key whatever is under another, a batch at a time. It passes over what does
// not open. It can be stopped at any point, and run again.
func (s *Store) Rewrap(ctx context.Context) error {
	if err := s.ReloadRing(ctx); err != nil {
		return err
	}
	r := s.ring.Load()
	for from := (uuid.NullUUID{}); ; {
		rows, _ := s.pool.Query(ctx, `
			select subject, wrapped from countersign.keys
			where ($1::uuid is null or subject > $1) and countersign.wrapper(wrapped) <> $2
			order by subject limit $3`, pgx.QueryExecModeCacheDescribe, from, int64(r.current), rewrapBatch)
		batch, err := pgx.CollectRows(rows, pgx.RowToStructByPos[wrappedRow])
		if err != nil || len(batch) == 0 {
			return Unavailable(err)
		}
		if err := s.rewrapRows(ctx, r, batch); err != nil {
			return err
		}
		from = uuid.NullUUID{UUID: batch[len(batch)-1].Subject, Valid: true}
	}
}

type wrappedRow struct {
	Subject uuid.UUID
	Wrapped []byte
}

// rewrapRows leaves a row that has changed since it was read, so it cannot bring back a key that was destroyed.
func (s *Store) rewrapRows(ctx context.Context, r *ring, batch []wrappedRow) error {
	var (
		subjects      uuids
		before, after [][]byte
	)
	for _, row := range batch {
		rewrapped, err := r.rewrap(row.Wrapped, row.Subject[:])
		if errors.Is(err, ErrDamaged) {
			continue
		} else if err != nil {
			return err
		}
		subjects, before, after = append(subjects, pgUUID(row.Subject)), append(before, row.Wrapped), append(after, rewrapped)
	}
	_, err := s.pool.Exec(ctx, `
		update countersign.keys k set wrapped = n.after
		from unnest($1::uuid[], $2::bytea[], $3::bytea[]) n(subject, before, after)
		where k.subject = n.subject and k.wrapped = n.before and (select countersign.hold_wrapper()) = $4`,
		subjects, before, after, int64(r.current))
	return Unavailable(err)
}

// ReportRing tells other nodes which keys this one holds. It counts for some seconds.
func (s *Store) ReportRing(ctx context.Context, host string) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_, err := s.pool.Exec(ctx, `
		with gone as (delete from countersign.ring_holders where until < now() and node <> $1)
		insert into countersign.ring_holders values ($1, $2, $3, now() + interval '10 seconds')
		on conflict (node) do update set keys = excluded.keys, until = excluded.until`, s.node, host, s.RingKeys())
	return Unavailable(err)
}

// Lacking names the hosts whose nodes have reported a ring without the key.
func (s *Store) Lacking(ctx context.Context, key RingKey) ([]string, error) {
	rows, _ := s.pool.Query(ctx,
		"select distinct host from countersign.ring_holders where until > now() and $1 <> all(keys) order by 1", int64(key))
	hosts, err := pgx.CollectRows(rows, pgx.RowTo[string])
	return hosts, Unavailable(err)
}
