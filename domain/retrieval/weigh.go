package retrieval

import (
	"path"
	"strings"
	"unicode/utf8"
)

// The constants of BM25. Passages are bounded, so a fixed length stands for their average, and a weight
// never has to be worked out again.
const (
	saturation   = 1.2
	lengthEffect = 0.5
	usualLength  = 100
)

const (
	// titleCount is how many times a term counts when it is in a heading or in the document's name.
	titleCount = 2
	// maxTitleTerms keeps long titles, which go with every passage, from multiplying the index.
	maxTitleTerms = 64
	// pairShare is small because a pair only adds order to its two characters, and one that spans two words is rare by chance.
	pairShare = 0.5
)

// Weights says how much a passage of the named document is about each of its terms.
func (p Passage) Weights(document string) map[string]float32 {
	counts, length := map[string]float32{}, 0
	for term := range terms(p.Heading + "\n" + strings.TrimSuffix(document, path.Ext(document))) {
		if counts[term] = titleCount; len(counts) == maxTitleTerms {
			break
		}
	}
	for term := range terms(p.Text) {
		counts[term]++
		length++
	}
	damping := saturation * (1 - lengthEffect + lengthEffect*float32(length)/usualLength)
	for term, count := range counts {
		counts[term] = count * (saturation + 1) / (count + damping)
		if first, size := utf8.DecodeRuneInString(term); size < len(term) && scriptOf(first) == unspaced {
			counts[term] *= pairShare
		}
	}
	return counts
}
