package eventstore

import (
	"bytes"
	"context"
	_ "embed"

	"github.com/google/uuid"
)

//go:embed sql/verify_at.sql
var verifyAtSQL string

// VerifyAt recomputes the links into and out of some events, from the hashes stored beside them. It costs nothing
// for the rest of the log, and so it cannot notice an event removed elsewhere, or later hashes rewritten to match.
func (s *Store) VerifyAt(ctx context.Context, positions []int64) error {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	linked := make([]int64, 0, 2*len(positions))
	for _, position := range positions {
		linked = append(linked, position, position+1)
	}
	rows, err := s.pool.Query(ctx, verifyAtSQL, linked)
	if err != nil {
		return Unavailable(err)
	}
	defer rows.Close()
	var (
		e                           Envelope
		keyID                       uuid.NullUUID
		hash, contentDigest, before []byte
	)
	targets := append(e.targets(), &keyID, &hash, &contentDigest, &before)
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return Unavailable(err)
		}
		if !bytes.Equal(hash, Head{Position: e.Position - 1, Hash: before}.extend(e.digest(keyID.UUID, contentDigest)).Hash) {
			return &BrokenError{Position: e.Position}
		}
	}
	return Unavailable(rows.Err())
}
