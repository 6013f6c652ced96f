package eventstore

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"sync"

	"github.com/google/uuid"
)

// Secrets derives ids, digests and keys from the installation's root key. That key is rewrapped and
// never replaced, so whatever is derived stays the same for the life of the log.
type Secrets struct {
	macs sync.Pool
}

type mac struct {
	hash.Hash
	scratch []byte
}

func newSecrets(root []byte) *Secrets {
	return &Secrets{macs: sync.Pool{New: func() any { return &mac{Hash: hmac.New(sha256.New, root)} }}}
}

// Derive returns a keyed digest of parts. Different purposes, and different splits of the same text,
// give unrelated digests.
func (s *Secrets) Derive(purpose string, parts ...string) [sha256.Size]byte {
	m := s.macs.Get().(*mac)
	defer s.macs.Put(m)
	m.scratch = appendField(m.scratch[:0], purpose)
	for _, part := range parts {
		m.scratch = appendField(m.scratch, part)
	}
	m.Reset()
	m.Write(m.scratch)
	m.scratch = m.Sum(m.scratch[:0])
	return [sha256.Size]byte(m.scratch)
}

// DeriveID is Derive in the shape of a version 8 UUID.
func (s *Secrets) DeriveID(purpose string, parts ...string) uuid.UUID {
	digest := s.Derive(purpose, parts...)
	id := uuid.UUID(digest[:16])
	id[6] = id[6]&0x0f | 0x80
	id[8] = id[8]&0x3f | 0x80
	return id
}

func appendField[T string | []byte](to []byte, field T) []byte {
	return append(binary.BigEndian.AppendUint32(to, uint32(len(field))), field...)
}

func randomKey() []byte {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // It cannot fail.
	return key
}
