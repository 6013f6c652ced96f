package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"github.com/countersign-engine/countersign/cmd/internal/display"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/catalog"
)

// readCatalog reads one byte past the limit, which is enough for the catalog to be refused as too large.
func readCatalog(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the catalog: %w", err)
	}
	defer file.Close()
	source, err := io.ReadAll(io.LimitReader(file, catalog.MaxSize+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read the catalog: %w", err)
	}
	return source, nil
}

func parseCatalog(path string) (*catalog.Catalog, error) {
	source, err := readCatalog(path)
	if err != nil {
		return nil, err
	}
	parsed, err := catalog.Parse(source, os.LookupEnv)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return parsed, nil
}

func warn(path string, warnings []string) {
	for _, warning := range warnings {
		display.Printf(os.Stderr, "warning: %s: %s", path, warning)
	}
}

type checkCommand struct {
	File string `arg:"" help:"The catalog file."`
	skillsFlag
}

func (c *checkCommand) Run() error {
	parsed, err := parseCatalog(c.File)
	if err != nil {
		return err
	}
	skills, err := c.skills(c.File)
	if err != nil {
		return err
	}
	if err := parsed.CheckSkills(skills); err != nil {
		return fmt.Errorf("%s: %w; add it to the folder skills beside the catalog, or give --skills", c.File, err)
	}
	warn(c.File, parsed.Warnings)
	display.Printf(os.Stdout, "%s is valid (clients: %d, tools: %d, digest: %.12s)", c.File, len(parsed.Clients()), len(parsed.Tools()), parsed.Digest)
	return nil
}

type publishCommand struct {
	File string `arg:"" help:"The catalog file."`
	serverFlags
}

// Run leaves checking to the server, whose variables are the ones that count.
func (c *publishCommand) Run(ctx context.Context) error {
	source, err := readCatalog(c.File)
	if err != nil {
		return err
	}
	if len(source) > catalog.MaxSize || !utf8.Valid(source) {
		// A request would alter such a file, so its fault is found here.
		_, err := parseCatalog(c.File)
		return err
	}
	version, err := c.client().PublishCatalog(ctx, string(source))
	if refusal, ok := errors.AsType[*contracts.Problem](err); ok && refusal.Field == "source" {
		return errors.New(c.File + refusal.Detail[len(refusal.Field):])
	}
	if err != nil {
		return c.explain(err)
	}
	warn(c.File, version.Warnings)
	display.Printf(os.Stdout, "%s is in force as version %d (digest: %.12s)", c.File, version.Version, version.Digest)
	return nil
}
