package manual

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

// anchors names the page's headings as GitHub does.
func anchors(p Page) (names []string) {
	for _, found := range heading.FindAllStringSubmatch(p.Prose(), -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-"))
	}
	return names
}

type target struct{ file, anchor string }

func targets(p Page) (all []target) {
	for _, found := range link.FindAllStringSubmatch(p.Prose(), -1) {
		switch file, anchor, _ := strings.Cut(found[1], "#"); {
		case file == "":
			all = append(all, target{p.Path, anchor})
		case !strings.Contains(file, "://"):
			all = append(all, target{path.Join(path.Dir(p.Path), file), anchor})
		}
	}
	return all
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	headings := map[string][]string{}
	for _, p := range pages(t) {
		headings[p.Path] = anchors(p)
	}
	for _, p := range pages(t) {
		for _, to := range targets(p) {
			if _, err := os.Stat(path.Join(root, to.file)); err != nil || to.anchor != "" && !slices.Contains(headings[to.file], to.anchor) {
				t.Errorf("%s links to %s#%s, which does not exist", p.Path, to.file, to.anchor)
			}
		}
	}
}

func TestTheIndexLinksToEveryPage(t *testing.T) {
	index := page(t, "docs/README.md")
	for _, p := range pages(t) {
		if p != index && strings.HasPrefix(p.Path, "docs/") && !slices.Contains(targets(index), target{file: p.Path}) {
			t.Errorf("%s does not link to %s", index.Path, p.Path)
		}
	}
}
