package retrieval

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
)

// nameWeight is how much more a word counts in a name than in a description.
const nameWeight = 2

var hump = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)

// Directory finds named things by the words of their names and descriptions. It never changes.
type Directory struct {
	names []string
	// weights gives for each term what it counts for in each entry that has it.
	weights map[string]map[int]float64
}

// NewDirectory takes descriptions by name.
func NewDirectory(descriptions map[string]string) *Directory {
	d := &Directory{names: slices.Sorted(maps.Keys(descriptions)), weights: map[string]map[int]float64{}}
	for entry, name := range d.names {
		d.add(entry, descriptions[name], 1)
		d.add(entry, name+" "+hump.ReplaceAllString(name, "$1 $2"), nameWeight)
	}
	return d
}

func (d *Directory) add(entry int, text string, weight float64) {
	for term := range terms(text) {
		if d.weights[term] == nil {
			d.weights[term] = map[int]float64{}
		}
		d.weights[term][entry] = weight
	}
}

// Find returns the names that fit the question, best first and then in order. A name itself comes before all
// others, and a blank question finds every one.
func (d *Directory) Find(question string) []string {
	if question = strings.TrimSpace(question); question == "" {
		return slices.Clone(d.names)
	}
	scores, evidence := d.score(Ask(question))
	if entry, named := slices.BinarySearch(d.names, question); named {
		scores[entry], evidence[entry] = math.Inf(1), whole
	}
	var found []int
	for entry := range d.names {
		if 2*evidence[entry] > whole {
			found = append(found, entry)
		}
	}
	slices.SortFunc(found, func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), a-b) })
	names := make([]string, len(found))
	for i, entry := range found {
		names[i] = d.names[entry]
	}
	return names
}

// score adds terms up in a fixed order, so that rounding cannot reorder entries between one page and the next.
func (d *Directory) score(clues map[string]float32) (scores []float64, evidence []float32) {
	scores, evidence = make([]float64, len(d.names)), make([]float32, len(d.names))
	for _, term := range slices.Sorted(maps.Keys(clues)) {
		entries := d.weights[term]
		rarity := math.Log1p(float64(len(d.names)) / float64(1+len(entries)))
		for entry, weight := range entries {
			scores[entry] += weight * rarity
			evidence[entry] += clues[term]
		}
	}
	return scores, evidence
}
