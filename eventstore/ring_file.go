package eventstore

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/gofrs/flock"
	"github.com/tink-crypto/tink-go/v2/aead"
	"github.com/tink-crypto/tink-go/v2/insecurecleartextkeyset"
	"github.com/tink-crypto/tink-go/v2/keyset"
)

// createRing keeps a ring that another node has put there meanwhile, since content sealed under a lost ring is lost.
// So it links, where a rename would replace.
func createRing(path string) error {
	handle, err := keyset.NewHandle(aead.AES256GCMKeyTemplate())
	if err != nil {
		return err
	}
	return writeRing(path, handle, func(draft string) error {
		if err := os.Link(draft, path); !errors.Is(err, fs.ErrExist) {
			return err
		}
		return nil
	})
}

// AddRingKey adds a new key to a key ring's file. Nothing is wrapped under it before a rotation.
func AddRingKey(path string) (added RingKey, err error) {
	err = editRing(path, func(_ *ring, m *keyset.Manager) error {
		id, err := m.Add(aead.AES256GCMKeyTemplate())
		added = RingKey(id)
		return err
	})
	return added, err
}

// RetireRingKeys removes from a key ring's file the keys that are older than the current one and not needed.
func RetireRingKeys(path string, current RingKey, needed []RingKey) (retired []RingKey, err error) {
	err = editRing(path, func(r *ring, m *keyset.Manager) error {
		if !r.has(current) {
			return fmt.Errorf("%s lacks the key %d, so it is not a present copy of this engine's key ring", path, current)
		}
		err := m.SetPrimary(uint32(current))
		for _, key := range r.keys[:slices.Index(r.keys, current)] {
			if !slices.Contains(needed, key) {
				retired, err = append(retired, key), errors.Join(err, m.Delete(uint32(key)))
			}
		}
		return err
	})
	return retired, err
}

// editRing replaces the file whole or not at all, and keeps its owner and mode.
func editRing(path string, edit func(*ring, *keyset.Manager) error) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return fmt.Errorf("cannot read the key ring: %w", err)
	}
	// Of two edits at once, one would lose the other's key. The lock is on the folder, since the file is replaced.
	lock := flock.New(filepath.Dir(path), flock.SetFlag(os.O_RDONLY))
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("cannot lock the key ring: %w", err)
	}
	defer lock.Close()
	before, err := openRing(path)
	if err != nil {
		return err
	}
	after, err := before.edited(func(m *keyset.Manager) error { return edit(before, m) })
	if err != nil {
		return err
	}
	return writeRing(path, after.handle, func(draft string) error { return replace(draft, path) })
}

func replace(draft, path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	owner := info.Sys().(*syscall.Stat_t)
	if err := errors.Join(os.Chown(draft, int(owner.Uid), int(owner.Gid)), os.Chmod(draft, info.Mode())); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

// writeRing has place give a private draft its name, and returns once the file and its name are on disk.
func writeRing(path string, handle *keyset.Handle, place func(draft string) error) error {
	var encoded bytes.Buffer
	if err := insecurecleartextkeyset.Write(handle, keyset.NewJSONWriter(&encoded)); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = encoded.WriteTo(draft)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := place(draft.Name()); err != nil {
		return err
	}
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Sync()
}
