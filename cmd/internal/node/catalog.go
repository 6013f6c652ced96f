package node

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/countersign-engine/countersign/commands/access"
)

// adoptCatalog remembers, in the data folder, which catalog the node last started with. That tells an edit
// back to an earlier version from a plain restart.
func (n *Node) adoptCatalog(ctx context.Context, gate *access.Gate) error {
	memo := filepath.Join(n.Data, catalogMemo)
	last, err := os.ReadFile(memo)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	inForce, err := gate.Adopt(ctx, n.Catalog, err == nil && string(last) != n.Catalog.Digest)
	if err != nil {
		return err
	}
	if err := gate.Ready(ctx); err != nil {
		return err
	}
	for _, warning := range n.Catalog.Warnings {
		n.Logger.Warn("the catalog file may be mistaken", "warning", warning)
	}
	if inForce.Digest == n.Catalog.Digest {
		n.Logger.Info("the catalog file is in force", "version", inForce.Version)
	} else {
		n.Logger.Warn("the catalog file was published before, and a newer catalog stays in force; to go back, publish the file", "version", inForce.Version)
	}
	return renameio.WriteFile(memo, []byte(n.Catalog.Digest), 0o600)
}
