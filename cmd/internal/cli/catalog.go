package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/countersign-engine/countersign/cmd/internal/display"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/catalog"
)

func readCatalog(path string) ([]byte, error) {
	source, err := readPast(path, catalog.MaxSize)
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

// entryNamed finds a tool or a provider of a catalog file. The tenant may be empty if only one has the name.
func entryNamed[T any](path, kind, name, tenant string, all []*T, identify func(*T) (name, tenant string)) (found *T, err error) {
	var others []string
	for _, entry := range all {
		switch itsName, itsTenant := identify(entry); {
		case itsName != name || tenant != "" && itsTenant != tenant:
			others = append(others, itsName+" ("+itsTenant+")")
		case found != nil:
			_, first := identify(found)
			return nil, fmt.Errorf("both %s and %s have a %s %s; choose with --tenant", first, itsTenant, kind, name)
		default:
			found = entry
		}
	}
	if found == nil {
		return nil, fmt.Errorf("%s has no such %s; it has %.500s", path, kind, cmp.Or(strings.Join(others, ", "), "none"))
	}
	return found, nil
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
