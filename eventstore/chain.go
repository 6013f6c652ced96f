package eventstore

import (
	"bytes"
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/binary"
	"fmt"

	"github.com/google/uuid"
)

//go:embed sql/verify.sql
var verifySQL string

// digest covers the envelope and the ciphertext's digest, so the chain survives the loss of either
// the key or the ciphertext. The position joins in the link, where the database assigns it.
func (e *Envelope) digest(keyID uuid.UUID, contentDigest []byte) [sha256.Size]byte {
	b := make([]byte, 0, 1024)
	for _, id := range [...]uuid.UUID{e.Stream, e.Trace, e.Subject, keyID} {
		b = append(b, id[:]...)
	}
	for _, number := range [...]int64{int64(e.Version), int64(e.Schema), e.At.UnixMicro()} {
		b = binary.BigEndian.AppendUint64(b, uint64(number))
	}
	b = appendField(appendField(b, e.Type), e.Tenant)
	b = appendField(appendField(b, e.Meta), contentDigest)
	return sha256.Sum256(b)
}

// Head is the end of the chain.
type Head struct {
	Position int64
	Hash     []byte
}

func (h Head) extend(digest [sha256.Size]byte) Head {
	link := binary.BigEndian.AppendUint64(append(make([]byte, 0, 3*sha256.Size), h.Hash...), uint64(h.Position+1))
	hash := sha256.Sum256(append(link, digest[:]...))
	return Head{Position: h.Position + 1, Hash: hash[:]}
}

// BrokenError names the first position at which the log differs from its chain.
type BrokenError struct {
	Position int64
	// Missing counts the positions from there on that have no event.
	Missing int64
}

func (e *BrokenError) Error() string {
	if e.Missing > 0 {
		return fmt.Sprintf("the event at position %d was removed, and the log goes on at %d", e.Position, e.Position+e.Missing)
	}
	return fmt.Sprintf("the event at position %d was altered or moved", e.Position)
}

// Verify recomputes the whole chain in bounded memory and returns its head.
func (s *Store) Verify(ctx context.Context) (Head, error) {
	ctx, cancel := context.WithCancel(ctx)
	rows, _ := s.pool.Query(ctx, verifySQL)
	defer rows.Close()
	// Closing alone would read all that follows a break.
	defer cancel()
	var (
		head                Head
		e                   Envelope
		keyID               uuid.NullUUID
		hash, contentDigest []byte
	)
	targets := append(e.targets(), &keyID, &hash, &contentDigest)
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return Head{}, Unavailable(err)
		}
		head = head.extend(e.digest(keyID.UUID, contentDigest))
		if e.Position != head.Position || !bytes.Equal(hash, head.Hash) {
			return Head{}, &BrokenError{Position: head.Position, Missing: max(0, e.Position-head.Position)}
		}
	}
	return head, Unavailable(rows.Err())
}
