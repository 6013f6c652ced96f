package demo

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/countersign-engine/countersign/cmd/internal/node"
)

func marker(data string) string { return filepath.Join(data, "demo.marker") }

// claim keeps the demo out of a real installation's folder, where it would replace the catalog.
func claim(data string) error {
	if _, err := os.Stat(marker(data)); err != nil && node.HasUsed(data) {
		return fmt.Errorf("the data folder %s is in use by a real installation; give the demo another", data)
	}
	if err := os.MkdirAll(data, 0o700); err != nil {
		return fmt.Errorf("cannot create the data folder: %w", err)
	}
	if err := os.WriteFile(marker(data), nil, 0o600); err != nil {
		return fmt.Errorf("cannot write to the data folder: %w", err)
	}
	return nil
}

// Release records that a real installation has the folder now, even if the demo had it first.
func Release(data string) error {
	if err := os.Remove(marker(data)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
