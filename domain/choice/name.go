package choice

import "slices"

var honorifics = newPhrases(`doctor|professor|mister|mrs|ms|miss`)

// nameAt reads a whole name, or as much of one as people use for it.
func (o offer) nameAt(t tokens, i int) reference {
	var whole, part reference
	for _, n := range o.names {
		if length := shared(t[i:], n.words); length == len(n.words) {
			whole = whole.or(reference{i + length, byName, n.owner})
		} else if isHanzi(t[i]) {
			part = part.or(o.shortName(t, i, n))
		} else {
			part = part.or(wordOfName(t, i, n))
		}
	}
	// A name said in full is not made doubtful by a longer one that contains it, which could never be told apart.
	if whole.end >= part.end {
		return whole
	}
	return part
}

func wordOfName(t tokens, i int, n name) reference {
	word := t[i]
	switch {
	case !slices.Contains(n.words, word):
		return reference{}
	case honorifics.startsAt(t, i):
		return reference{i + 1, byHint, n.owner}
	case isWord(word) && len(word) > 1 && !commonWords[word], isDigits(word) && len(word) == 3:
		return reference{i + 1, byName, n.owner}
	}
	return reference{}
}

var hanNegations = newPhrases(`不|没|别|非|无|未|否`)

// shortName matches Chinese, which has no spaces to find words by. The start of a name tells who it is, and its end
// what it is: 张伟老师 may be 张伟 or 张老师, but 老师 is only a hint.
func (o offer) shortName(t tokens, i int, n name) reference {
	if hanNegations.startsAt(t, i) {
		return reference{}
	}
	head := shared(t[i:], n.words)
	tail := ending(t[i+head:], n.words[head:])
	switch {
	case head > 0 && tail > 0, head > 1, head == 1 && o.othersEndIn(n.words[1:]):
		return reference{i + head + tail, byName, n.owner}
	case tail > 0:
		return reference{i + tail, byHint, n.owner}
	}
	return reference{}
}

// ending returns the length of the longest end of a name, of two to four characters, that t starts with.
func ending(t, words tokens) int {
	for length := min(len(words), 4); length >= 2; length-- {
		if shared(t, words[len(words)-length:]) == length {
			return length
		}
	}
	return 0
}

// othersEndIn reports whether different names share an ending, which shows that it is a title.
func (o offer) othersEndIn(title tokens) bool {
	var first tokens
	for _, n := range o.names {
		if len(title) < 2 || len(n.words) <= len(title) || !slices.Equal(n.words[len(n.words)-len(title):], title) {
			continue
		}
		if first != nil && !slices.Equal(first, n.words) {
			return true
		}
		first = n.words
	}
	return false
}
