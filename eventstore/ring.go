package eventstore

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"slices"

	"github.com/tink-crypto/tink-go/v2/aead"
	"github.com/tink-crypto/tink-go/v2/insecurecleartextkeyset"
	"github.com/tink-crypto/tink-go/v2/keyset"
	"github.com/tink-crypto/tink-go/v2/tink"
)

// RingKey names one key of the key ring.
type RingKey uint32

// wrapperOf reads the prefix that Tink gives a ciphertext: a version byte, and the id of the key.
func wrapperOf(wrapped []byte) RingKey {
	if len(wrapped) < 5 {
		return 0
	}
	return RingKey(binary.BigEndian.Uint32(wrapped[1:]))
}

// ring wraps every key that the database holds. It is a Tink keyset in a file outside the database.
// Any of its keys unwraps. The one that wraps is the database's choice, so that copies of the file need not
// change at the same moment.
type ring struct {
	tink.AEAD
	handle *keyset.Handle
	// keys run from the oldest to the newest.
	keys    []RingKey
	current RingKey
}

func openRing(path string) (*ring, error) {
	stored, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the key ring: %w", err)
	}
	handle, err := insecurecleartextkeyset.Read(keyset.NewJSONReader(bytes.NewReader(stored)))
	if err != nil {
		return nil, fmt.Errorf("%s is not a key ring", path)
	}
	r, err := newRing(handle)
	if err != nil {
		return nil, fmt.Errorf("%s is not a key ring: %w", path, err)
	}
	return r, nil
}

func newRing(handle *keyset.Handle) (_ *ring, err error) {
	info := handle.KeysetInfo()
	r := &ring{handle: handle, current: RingKey(info.GetPrimaryKeyId())}
	for _, key := range info.GetKeyInfo() {
		r.keys = append(r.keys, RingKey(key.GetKeyId()))
	}
	r.AEAD, err = aead.New(handle)
	return r, err
}

func (r *ring) has(key RingKey) bool { return slices.Contains(r.keys, key) }

// edited returns a copy of the ring after a change.
func (r *ring) edited(edit func(*keyset.Manager) error) (*ring, error) {
	manager := keyset.NewManagerFromHandle(r.handle)
	if err := edit(manager); err != nil {
		return nil, err
	}
	handle, err := manager.Handle()
	if err != nil {
		return nil, err
	}
	return newRing(handle)
}

func (r *ring) wrappingWith(key RingKey) (*ring, error) {
	if !r.has(key) {
		return nil, fmt.Errorf("the key ring lacks the key %d, which the database uses", key)
	}
	return r.edited(func(m *keyset.Manager) error { return m.SetPrimary(uint32(key)) })
}

// openRoot proves that the ring in a file is the database's own. It returns the root key, and the ring as
// it wraps for that database.
func openRoot(path string, wrapped []byte) (root []byte, r *ring, err error) {
	if r, err = openRing(path); err != nil {
		return nil, nil, err
	}
	if root, err = r.Decrypt(wrapped, rootPurpose); err != nil {
		return nil, nil, fmt.Errorf("the key ring %s is not the one that this database was set up with, or is a copy from before a rotation: it needs the key %d",
			path, wrapperOf(wrapped))
	}
	r, err = r.wrappingWith(wrapperOf(wrapped))
	return root, r, err
}
