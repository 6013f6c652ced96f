package eventstore

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
	"fmt"

	"github.com/google/uuid"
)

const cachedKeys = 20_000

// contentKey seals one subject's content.
type contentKey struct {
	id uuid.UUID
	cipher.AEAD
}

// keyFor returns the subject's key, and creates it at first use. The key is cached with the epoch, which
// the append asserts, so nothing is ever sealed under a key that a restore has lost.
func (s *Store) keyFor(ctx context.Context, epoch *Epoch, subject uuid.UUID) (contentKey, error) {
	if key, ok := epoch.keys.GetIfPresent(subject); ok {
		return key, nil
	}
	wrapped, err := s.ring.Encrypt(randomKey(), subject[:])
	if err != nil {
		return contentKey{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var key contentKey
	err = s.pool.QueryRow(ctx, `
		insert into countersign.keys (id, subject, wrapped) values ($1, $2, $3)
		on conflict (subject) do update set subject = excluded.subject returning id, wrapped`,
		uuid.New(), subject, wrapped).Scan(&key.id, &wrapped)
	if err != nil {
		return contentKey{}, Unavailable(err)
	}
	if key.AEAD, err = s.unwrap(wrapped, subject); err != nil {
		return contentKey{}, err
	}
	epoch.keys.Set(subject, key)
	return key, nil
}

func (s *Store) unwrap(wrapped []byte, subject uuid.UUID) (cipher.AEAD, error) {
	key, err := s.ring.Decrypt(wrapped, subject[:])
	if err != nil {
		return nil, fmt.Errorf("the key ring does not open a content key: %w", err)
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// unseal fills in the event's content, or marks it erased if its key or ciphertext is gone.
func (s *Store) unseal(e *Event, wrapped, sealed []byte) error {
	if wrapped == nil || sealed == nil {
		e.Erased = true
		return nil
	}
	key, err := s.unwrap(wrapped, e.Subject)
	if err != nil {
		return err
	}
	if e.Content, err = key.Open(nil, nil, sealed, e.place()); err != nil {
		return fmt.Errorf("the content at position %d was altered: %w", e.Position, err)
	}
	return nil
}

// place binds a ciphertext to its event, so that it cannot be moved to another.
func (e *Envelope) place() []byte {
	return binary.BigEndian.AppendUint32(append(make([]byte, 0, 20), e.Stream[:]...), uint32(e.Version))
}
