// Package skill holds the instruction files that agents list by name.
package skill

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"golang.org/x/text/unicode/norm"

	"github.com/countersign-engine/countersign/domain/textfile"
)

const (
	// MaxSize bounds one skill, in bytes.
	MaxSize = 64 << 10
	// MaxSetSize bounds every tenant's skills together, with their paths, so that they fit one request.
	MaxSetSize = 384 << 10
)

// Set has the text of each skill, by its Path.
type Set map[string]string

var validPath = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}/[\pL\pM\pN_.-]{1,64}\.md$`)

// Path is where a tenant's skill is kept, within the skills folder.
func Path(tenant, name string) string { return norm.NFC.String(tenant + "/" + name + ".md") }

// NewSet takes files by their paths, all or none. Its error names the first that is bad.
func NewSet(files map[string]string) (Set, error) {
	set, size := Set{}, 0
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if !validPath.MatchString(path) {
			return nil, fmt.Errorf("%.150q must be named TENANT/NAME.md, with up to 64 letters, digits, _, - and dots in NAME", path)
		}
		text, err := textfile.Clean(files[path], MaxSize)
		if err != nil {
			return nil, fmt.Errorf("%s %w", path, err)
		}
		if size += len(path) + len(text); size > MaxSetSize {
			return nil, fmt.Errorf("%s takes the skills together over %d KiB; keep reference text in documents", path, MaxSetSize>>10)
		}
		set[norm.NFC.String(path)] = text
	}
	if len(set) < len(files) {
		return nil, errors.New("two skills have the same name, with accents written in different ways; remove one")
	}
	return set, nil
}

// Digest identifies the set. That of an empty one is empty.
func (s Set) Digest() string {
	if len(s) == 0 {
		return ""
	}
	sum := sha256.New()
	for _, path := range slices.Sorted(maps.Keys(s)) {
		fmt.Fprint(sum, path, "\x00", s[path], "\x00")
	}
	return hex.EncodeToString(sum.Sum(nil))
}
