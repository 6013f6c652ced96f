// Package manual reads the project's Markdown pages, so that tests can hold them to the code.
package manual

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// Page is one Markdown file.
type Page struct {
	// Path is from the repository's root.
	Path, Text string
}

// Block is one fenced example. docs/testing.md says how each kind is checked.
type Block struct {
	Language, Text string
	// File is the name that follows the language, and Excuse the reason that follows "not-run:".
	File, Excuse string
}

var fence = regexp.MustCompile("(?ms)^ *```(\\w*)(?: not-run: ([^\n]+)| ([^\n]+))?\n(.*?)^ *```$")

// Read returns the pages at the repository's root and under docs.
func Read(root string) (pages []Page, err error) {
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md"} {
		paths, _ := fs.Glob(os.DirFS(root), pattern) // Only a malformed pattern fails.
		for _, path := range paths {
			text, err := os.ReadFile(filepath.Join(root, path))
			if err != nil {
				return nil, err
			}
			pages = append(pages, Page{path, string(text)})
		}
	}
	return pages, nil
}

// Blocks returns the page's examples in order.
func (p Page) Blocks() (blocks []Block) {
	for _, found := range fence.FindAllStringSubmatch(p.Text, -1) {
		blocks = append(blocks, Block{Language: found[1], Excuse: found[2], File: found[3], Text: found[4]})
	}
	return blocks
}

// Prose is the page without its examples.
func (p Page) Prose() string { return fence.ReplaceAllString(p.Text, "") }

// Script returns the shell that a reader would have run by the end of the page, saving each file where it is shown.
func (p Page) Script() string {
	var script strings.Builder
	for _, b := range p.Blocks() {
		if b.File != "" {
			script.WriteString("cat > " + b.File + " <<'END_OF_FILE'\n" + b.Text + "END_OF_FILE\n")
		} else if b.IsRun() {
			script.WriteString(b.Text)
		}
	}
	return script.String()
}

// IsRun reports whether the block is part of its page's script.
func (b Block) IsRun() bool { return b.Language == "sh" && b.Excuse == "" }

// IsOutput reports whether the block shows what its page's script prints.
func (b Block) IsOutput() bool { return b.Language == "text" && b.Excuse == "" }

// Unprinted returns the first line that the page shows as output and that is not in its place in the real one.
// Spacing does not count, and … stands for anything.
func (p Page) Unprinted(output string) (line string, found bool) {
	printed := strings.Split(output, "\n")
	for _, b := range p.Blocks() {
		for shown := range strings.Lines(b.Text) {
			if !b.IsOutput() || strings.Trim(shown, " …\n") == "" {
				continue
			}
			if printed, found = after(printed, shown); !found {
				return shown, true
			}
		}
	}
	return "", false
}

func after(printed []string, shown string) (rest []string, found bool) {
	pattern := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(evenlySpaced(shown)), "…", ".*") + "$")
	for i, line := range printed {
		if pattern.MatchString(evenlySpaced(line)) {
			return printed[i+1:], true
		}
	}
	return nil, false
}

func evenlySpaced(line string) string { return strings.Join(strings.Fields(line), " ") }
