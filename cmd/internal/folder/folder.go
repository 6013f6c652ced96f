// Package folder reads skills and documents from where people keep them.
package folder

import (
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/countersign-engine/countersign/domain/document"
	"github.com/countersign-engine/countersign/domain/skill"
)

// Skills reads each TENANT/NAME.md.
func Skills(root fs.FS) (skill.Set, error) {
	files := map[string]string{}
	err := walk(root, ".", 1, func(name string) error {
		if !hasExtension(name, ".md") || path.Dir(name) == "." {
			return nil
		}
		key := strings.TrimSuffix(name, path.Ext(name)) + ".md"
		if _, taken := files[key]; taken {
			return fmt.Errorf("%s is there twice, with .md in different cases; remove one", key)
		}
		text, err := read(root, name, skill.MaxSize)
		files[key] = text
		return err
	})
	if err != nil {
		return nil, err
	}
	return skill.NewSet(files)
}

// deepest ends a loop of links.
const deepest = 16

// Documents lists the .md and .txt files under a folder.
func Documents(root fs.FS) (names []string, err error) {
	err = walk(root, ".", deepest, func(name string) error {
		if strings.Count(name, "/") == deepest {
			return fmt.Errorf("%s is %d folders deep; check for a link that leads back", name, deepest)
		}
		if hasExtension(name, ".md", ".txt") {
			names = append(names, name)
		}
		return nil
	})
	return names, err
}

// Document reads one file, which is named by its path.
func Document(root fs.FS, name string) (document.Content, error) {
	saved, err := read(root, name, document.MaxSize)
	if err != nil {
		return document.Content{}, err
	}
	content, err := document.New(name, saved)
	if err != nil {
		return content, fmt.Errorf("%s: %w", name, err)
	}
	return content, nil
}

func hasExtension(name string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(path.Ext(name)))
}

// walk visits what is not hidden, down to a depth. Unlike fs.WalkDir it follows links, of which a mounted
// Kubernetes volume is made.
func walk(root fs.FS, folder string, depth int, visit func(name string) error) error {
	entries, err := fs.ReadDir(root, folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		name := path.Join(folder, entry.Name())
		info, err := fs.Stat(root, name)
		switch {
		case err != nil:
		case info.Mode().IsRegular():
			err = visit(name)
		case info.IsDir() && depth > 0:
			err = walk(root, name, depth-1, visit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// read goes one byte past the limit, which is enough for the file to be refused as too large.
func read(root fs.FS, name string, limit int64) (string, error) {
	file, err := root.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	saved, err := io.ReadAll(io.LimitReader(file, limit+1))
	return string(saved), err
}
