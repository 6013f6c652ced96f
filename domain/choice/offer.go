package choice

import "math/bits"

// set holds candidates by their index.
type set uint64

const maxCandidates = 64

func (s set) count() int { return bits.OnesCount64(uint64(s)) }
func (s set) first() int { return bits.TrailingZeros64(uint64(s)) }

// kind is the way in which some words refer to candidates.
type kind int

const (
	byName kind = iota
	byTime
	byDate
	byPosition
	// byNumber is a position with nothing to mark it as one, so it could as well be a quantity.
	byNumber
	// byHint narrows a choice but cannot make one alone, as with "morning" or a title.
	byHint
)

// reference is a stretch of tokens, up to end, and the candidates that it fits.
type reference struct {
	end  int
	kind kind
	fits set
}

// or keeps the longer reading. Two readings of the same words fit whatever either does, so that ambiguity shows.
func (r reference) or(other reference) reference {
	switch {
	case other.end > r.end, other.end == r.end && r.kind == byHint && other.kind != byHint:
		return other
	case other.end == r.end && (other.kind != byHint || r.kind == byHint):
		r.fits |= other.fits
	}
	return r
}

// offer is the candidates, ready to be matched.
type offer struct {
	all     set
	names   []name
	moments []moment
}

type name struct {
	owner set
	words tokens
}

// moment is when a candidate takes place. Its day is zero, or its minute negative, when no name tells.
type moment struct {
	day    date
	minute int
}

func newOffer(candidates [][]string) offer {
	var o offer
	if len(candidates) > maxCandidates {
		return o
	}
	for i, names := range candidates {
		o.all |= 1 << i
		when := moment{minute: -1}
		for _, text := range names {
			if words := tokenize(text); len(words) > 0 && !when.learn(words) {
				o.names = append(o.names, name{1 << i, words})
			}
		}
		o.moments = append(o.moments, when)
	}
	return o
}

// learn takes the first date and time of day that it finds, and reports whether the name is only one of them.
func (m *moment) learn(words tokens) (whole bool) {
	for i := range words {
		if day, end := isoDate(words, i); end > i && m.day == (date{}) {
			m.day, whole = day, end-i == len(words)
		}
		if hour, minute, end := digitalTime(words, i); end > i && m.minute < 0 {
			m.minute, whole = hour*60+minute, end-i == len(words)
		}
	}
	return whole
}

func (o offer) where(fits func(moment) bool) set {
	var s set
	for i, m := range o.moments {
		if fits(m) {
			s |= 1 << i
		}
	}
	return s
}

// numbered returns the candidate at a position counted from 1, if there is one.
func (o offer) numbered(n int) set {
	if n < 1 || n > o.all.count() {
		return 0
	}
	return 1 << (n - 1)
}

// describedAt reads the longest name, time or date at i. Its end is at most i if there is none.
func (o offer) describedAt(t tokens, i int) reference {
	if i >= len(t) {
		return reference{}
	}
	return o.nameAt(t, i).or(o.timeAt(t, i)).or(o.dateAt(t, i))
}
