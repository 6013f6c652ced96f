package eventstore

import (
	"context"
	"errors"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
)

// The reasons for which a stored value cannot be had.
var (
	ErrNoValue = errors.New("no value is stored")
	ErrDamaged = errors.New("the stored value is damaged, or the key ring does not open it")
)

// Keep wraps a value under the key ring, in the place of any earlier one with that id.
func (s *Store) Keep(id uuid.UUID, value []byte) Change {
	return Change{apply: func(ctx context.Context, tx pgx.Tx) error {
		var current RingKey
		if err := tx.QueryRow(ctx, "select countersign.hold_wrapper()").Scan(&current); err != nil {
			return err
		}
		r, err := s.ring.Load().wrappingWith(current)
		if err != nil {
			return err
		}
		wrapped, err := r.Encrypt(value, id[:])
		if err == nil {
			_, err = tx.Exec(ctx, `
				insert into countersign.keys (id, subject, wrapped) values ($1, $1, $2)
				on conflict (subject) do update set wrapped = excluded.wrapped`, id, wrapped)
		}
		return err
	}}
}

// Discard destroys a stored value.
func Discard(id uuid.UUID) Change {
	return Change{apply: func(ctx context.Context, tx pgx.Tx) error {
		_, err := tx.Exec(ctx, "delete from countersign.keys where subject = $1", id)
		return err
	}}
}

// Value returns what was last kept under an id. It is never cached, so a new one counts on every node at once.
func (s *Store) Value(ctx context.Context, id uuid.UUID) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var wrapped []byte
	err := s.pool.QueryRow(ctx, "select wrapped from countersign.keys where subject = $1", id).Scan(&wrapped)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, ErrNoValue
	} else if err != nil {
		return nil, Unavailable(err)
	}
	value, err := s.ring.Load().Decrypt(wrapped, id[:])
	if err != nil || len(value) == 0 {
		return nil, ErrDamaged
	}
	return value, nil
}
