package eventstore

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
	"github.com/tink-crypto/tink-go/v2/aead"
	"github.com/tink-crypto/tink-go/v2/insecurecleartextkeyset"
	"github.com/tink-crypto/tink-go/v2/keyset"
	"github.com/tink-crypto/tink-go/v2/tink"
)

// ring wraps every key that the database holds. It is a Tink keyset in a file outside the database.
type ring struct {
	tink.AEAD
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
	primitive, err := aead.New(handle)
	if err != nil {
		return nil, fmt.Errorf("%s is not a key ring: %w", path, err)
	}
	return &ring{primitive}, nil
}

// createRing returns once the file and its name are on disk: content sealed under a lost ring is lost.
func createRing(path string) error {
	handle, err := keyset.NewHandle(aead.AES256GCMKeyTemplate())
	if err != nil {
		return err
	}
	var encoded bytes.Buffer
	if err := insecurecleartextkeyset.Write(handle, keyset.NewJSONWriter(&encoded)); err != nil {
		return err
	}
	if err := renameio.WriteFile(path, encoded.Bytes(), 0o600); err != nil {
		return err
	}
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Sync()
}
