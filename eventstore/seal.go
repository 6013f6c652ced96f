package eventstore

import (
	"bytes"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"
)

const cachedKeys = 20_000

// contentKey seals one subject's content.
type contentKey struct {
	id uuid.UUID
	cipher.AEAD
	// erasedAt is when the key before it was destroyed, if there was one.
	erasedAt time.Time
}

// keyFor returns the subject's key, and creates it at first use. The key is cached with the epoch, which
// the append asserts, so nothing is ever sealed under a key that was lost or destroyed.
func (s *Store) keyFor(ctx context.Context, epoch *Epoch, subject uuid.UUID) (contentKey, error) {
	if key, ok := epoch.keys.GetIfPresent(subject); ok {
		return key, nil
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	key, err := s.fetchKey(ctx, subject)
	if errors.Is(err, pgx.ErrNoRows) {
		// The ring has been rotated since this node last looked.
		if err = Unavailable(s.ReloadRing(ctx)); err == nil {
			key, err = s.fetchKey(ctx, subject)
		}
	}
	if err == nil {
		epoch.keys.Set(subject, key)
	}
	return key, err
}

func (s *Store) fetchKey(ctx context.Context, subject uuid.UUID) (key contentKey, err error) {
	r := s.ring.Load()
	wrapped, err := r.Encrypt(randomKey(), subject[:])
	if err != nil {
		return key, err
	}
	err = s.pool.QueryRow(ctx, `
		insert into countersign.keys as k (id, subject, wrapped) select $1, $2, $3 where countersign.hold_wrapper() = $4
		on conflict (subject) do update set wrapped = coalesce(k.wrapped, excluded.wrapped) returning id, wrapped, erased_at`,
		uuid.New(), subject, wrapped, int64(r.current)).Scan(&key.id, &wrapped, (*zeronull.Timestamptz)(&key.erasedAt))
	if err != nil {
		return key, Unavailable(err)
	}
	key.AEAD, err = s.unwrap(wrapped, subject)
	return key, err
}

func (s *Store) unwrap(wrapped []byte, subject uuid.UUID) (cipher.AEAD, error) {
	key, err := s.ring.Load().Decrypt(wrapped, subject[:])
	if err != nil {
		return nil, fmt.Errorf("the key ring does not open a content key: %w", err)
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// An opener unseals one read's events. It keeps the last key, since most of them share it.
type opener struct {
	*Store
	wrapped []byte
	subject uuid.UUID
	key     cipher.AEAD
}

// unseal fills in the event's content, or marks it erased if its key or ciphertext is gone.
func (o *opener) unseal(e *Event, wrapped, sealed []byte) (err error) {
	if wrapped == nil || sealed == nil {
		e.Erased = true
		return nil
	}
	if o.key == nil || o.subject != e.Subject || !bytes.Equal(o.wrapped, wrapped) {
		if o.key, err = o.unwrap(wrapped, e.Subject); err != nil {
			return err
		}
		o.wrapped, o.subject = wrapped, e.Subject
	}
	if e.Content, err = o.key.Open(nil, nil, sealed, e.place()); err != nil {
		return fmt.Errorf("the content at position %d was altered: %w", e.Position, err)
	}
	return nil
}

// place binds a ciphertext to its event, so that it cannot be moved to another.
func (e *Envelope) place() []byte {
	return binary.BigEndian.AppendUint32(append(make([]byte, 0, 20), e.Stream[:]...), uint32(e.Version))
}
