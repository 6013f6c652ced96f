package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/countersign-engine/countersign/cmd/internal/display"
	"github.com/countersign-engine/countersign/cmd/internal/folder"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/skill"
)

type skillsFlag struct {
	Skills string `placeholder:"DIR" help:"The skills folder. By default it is skills beside the catalog, if that exists."`
}

// skills returns nil if no folder is named, and there is none beside the catalog.
func (f skillsFlag) skills(catalogFile string) (skill.Set, error) {
	if f.Skills != "" {
		return readSkills(f.Skills)
	}
	beside := filepath.Join(filepath.Dir(catalogFile), "skills")
	if _, err := os.Lstat(beside); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return readSkills(beside)
}

func readSkills(dir string) (skill.Set, error) {
	set, err := folder.Skills(os.DirFS(dir))
	if err != nil {
		return nil, fmt.Errorf("the skills folder %s: %w", dir, err)
	}
	return set, nil
}

type reloadCommand struct {
	Dir string `arg:"" help:"The skills folder, which holds TENANT/NAME.md for every tenant."`
	serverFlags
}

func (c *reloadCommand) Run(ctx context.Context) error {
	set, err := readSkills(c.Dir)
	if err != nil {
		return err
	}
	version, err := c.client().ReloadSkills(ctx, set)
	if refusal, ok := errors.AsType[*contracts.Problem](err); ok && refusal.Field == "files" {
		return errors.New("the skills folder " + c.Dir + refusal.Detail[len(refusal.Field):])
	}
	if err != nil {
		return c.explain(err)
	}
	display.Printf(os.Stdout, "%s is in force as version %d (skills: %d, digest: %.12s)", c.Dir, version.CatalogVersion, version.Skills, version.Digest)
	return nil
}
