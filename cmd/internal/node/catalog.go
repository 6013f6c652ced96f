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

// adoptCatalog remembers, in the data folder, which catalog and skills the node last started with. That tells an edit
// back to an earlier version from a plain restart.
func (n *Node) adoptCatalog(ctx context.Context, gate *access.Gate) (err error) {
	own, skills := access.Files{Catalog: n.Catalog, Skills: n.Skills}, n.Skills.Digest()
	if own.CatalogEdited, err = n.edited(catalogMemo, n.Catalog.Digest); err != nil {
		return err
	}
	if own.SkillsEdited, err = n.edited(skillsMemo, skills); err != nil {
		return err
	}
	inForce, version, err := gate.Adopt(ctx, own)
	if err != nil {
		return err
	}
	if err := gate.Ready(ctx); err != nil {
		return err
	}
	for _, warning := range n.Catalog.Warnings {
		n.Logger.Warn("the catalog file may be mistaken", "warning", warning)
	}
	if inForce.Catalog == n.Catalog.Digest {
		n.Logger.Info("the catalog file is in force", "version", version)
	} else {
		n.Logger.Warn("the catalog file was published before, and a newer catalog stays in force; to go back, publish the file", "version", version)
	}
	if err := n.remember(catalogMemo, n.Catalog.Digest); err != nil || n.Skills == nil {
		return err
	}
	if inForce.Skills == skills {
		n.Logger.Info("the skills folder is in force", "version", version, "skills", len(n.Skills))
	} else {
		n.Logger.Warn("the skills folder was published before, and newer skills stay in force; to go back, reload the folder", "version", version)
	}
	return n.remember(skillsMemo, skills)
}

func (n *Node) edited(memo, digest string) (bool, error) {
	last, err := os.ReadFile(filepath.Join(n.Data, memo))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return string(last) != digest, err
}

func (n *Node) remember(memo, digest string) error {
	return renameio.WriteFile(filepath.Join(n.Data, memo), []byte(digest), 0o600)
}
