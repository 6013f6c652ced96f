package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/countersign-engine/countersign/cmd/internal/display"
	"github.com/countersign-engine/countersign/cmd/internal/folder"
	"github.com/countersign-engine/countersign/contracts"
)

type documentsCommands struct {
	Put     putDocumentsCommand   `cmd:"" help:"Add or replace a file, or each .md and .txt file under a folder."`
	List    listDocumentsCommand  `cmd:"" help:"List the documents."`
	Delete  deleteDocumentCommand `cmd:"" help:"Withdraw documents."`
	Reindex reindexCommand        `cmd:"" help:"Make the search index anew from the log. Searches go on meanwhile."`
}

type putDocumentsCommand struct {
	Path string `arg:"" help:"A folder, whose files are named by their paths within it, or one file."`
	serverFlags
}

// Run reads every file twice, so that it sends none if one is bad, and holds one at a time.
func (c *putDocumentsCommand) Run(ctx context.Context) error {
	root, names, err := c.files()
	for i := 0; err == nil && i < len(names); i++ {
		_, err = folder.Document(root, names[i])
	}
	if err != nil {
		return fmt.Errorf("nothing was put from %s: %w", c.Path, err)
	}
	for _, name := range names {
		content, err := folder.Document(root, name)
		if err != nil {
			return err
		}
		put, err := c.client().PutDocument(ctx, content.Name, content.Text)
		if err != nil {
			return fmt.Errorf("%s: %w", name, c.explain(err))
		}
		printDocument(put)
	}
	return nil
}

func (c *putDocumentsCommand) files() (root fs.FS, names []string, err error) {
	info, err := os.Stat(c.Path)
	if err != nil {
		return nil, nil, err
	}
	if !info.IsDir() {
		return os.DirFS(filepath.Dir(c.Path)), []string{info.Name()}, nil
	}
	root = os.DirFS(c.Path)
	if names, err = folder.Documents(root); err == nil && len(names) == 0 {
		err = errors.New("it has no .md or .txt file")
	}
	return root, names, err
}

func printDocument(d contracts.Document) {
	display.Printf(os.Stdout, "%s  version %-3d %6d bytes  %s", d.UpdatedAt.Format(time.RFC3339), d.Version, d.Bytes, d.Name)
}

type listDocumentsCommand struct{ serverFlags }

func (c *listDocumentsCommand) Run(ctx context.Context) error {
	var all []contracts.Document
	err := eachPage(func(cursor string) (string, error) {
		list, err := c.client().Documents(ctx, contracts.Page{Cursor: cursor, Limit: contracts.MaxPageSize})
		all = append(all, list.Items...)
		return list.NextCursor, err
	})
	if err != nil {
		return c.explain(err)
	}
	slices.SortFunc(all, func(a, b contracts.Document) int { return strings.Compare(a.Name, b.Name) })
	for _, d := range all {
		printDocument(d)
	}
	return nil
}

type deleteDocumentCommand struct {
	Names []string `arg:"" name:"name" help:"Each document's name, as list shows it."`
	serverFlags
}

func (c *deleteDocumentCommand) Run(ctx context.Context) error {
	for _, name := range c.Names {
		if err := c.client().DeleteDocument(ctx, name); err != nil {
			return fmt.Errorf("%s: %w", name, c.explain(err))
		}
		display.Printf(os.Stdout, "%s is deleted", name)
	}
	return nil
}

type reindexCommand struct{ serverFlags }

func (c *reindexCommand) Run(ctx context.Context) error {
	index, err := c.client().RebuildIndex(ctx)
	if err != nil {
		return c.explain(err)
	}
	display.Printf(os.Stdout, "The index is rebuilt (documents: %d, passages: %d)", index.Documents, index.Passages)
	return nil
}
