package choice

import "slices"

// picking is the state of reading an utterance as references to candidates, with fillers around them.
type picking struct {
	offer offer
	said  tokens

	// fits is the candidates that agree with every reference so far.
	fits  set
	kinds [byHint + 1]int
	roles [doubt + 1]bool

	referred bool // there has been a reference or a pointer
	inClause bool // and one since the last pause
	dangling bool // the last words lead on to a reference that has not come
	matched  bool // some reference is a position, or fits a candidate
	counted  bool // a number may be a quantity
	otherDay bool // a date fits no candidate
}

// readPick must account for every token, so any word that could change the meaning makes the utterance Other.
func readPick(said tokens, offered offer) Reading {
	if offered.all == 0 {
		return Reading{}
	}
	p := picking{offer: offered, said: said, fits: offered.all}
	for i := 0; i < len(said); {
		end := p.step(i)
		if end <= i {
			return Reading{}
		}
		i = end
	}
	return p.reading()
}

// step takes the longest reference or filler at i. A tie goes to the filler, which picks nothing.
func (p *picking) step(i int) (end int) {
	r, end := p.fillerAt(i)
	if ref := p.offer.referenceAt(p.said, i); ref.end > end {
		if ref.kind == byNumber && !p.standsAlone(i, ref.end) {
			return i
		}
		p.refer(i, ref)
		return ref.end
	}
	if p.misleads(r, i) {
		return i
	}
	p.fill(r)
	return end
}

// misleads catches fillers with a second sense: 九点半了 tells the time, 换这个 is to be rid of it, "hold it" is to wait.
func (p *picking) misleads(r role, i int) bool {
	if r == pointer || r == pronoun {
		return p.said.is(i-1, "换", "改") || p.said.at(i-1) == "hold" && p.said[i] == "it"
	}
	return p.said[i] == "了" && !p.roles[verb] && !p.roles[pointer] && !p.roles[closer]
}

func (p *picking) fillerAt(i int) (r role, end int) {
	end = i
	for _, filler := range fillers {
		if after := filler.words.end(p.said, i); after > end && p.allows(filler.role) {
			r, end = filler.role, after
		}
	}
	return r, end
}

func (p *picking) allows(r role) bool {
	switch r {
	case opener, verb, greeting, request:
		return !p.inClause
	case suffix:
		return p.inClause
	case closer, order, alternative, doubt:
		return p.referred
	default:
		return true
	}
}

func (p *picking) fill(r role) {
	if r == pronoun && (p.roles[verb] || p.referred) {
		r = pointer
	}
	p.roles[r] = true
	switch r {
	case pause, alternative:
		p.inClause = false
	case pointer, order:
		p.referred, p.inClause, p.dangling = true, true, false
	case opener, verb, request, link:
		p.dangling = true
	default:
	}
}

// standsAlone keeps the numbers of "one second" and "the morning 2" from being positions.
func (p *picking) standsAlone(start, end int) bool {
	if p.inClause || p.said[start] == "one" && wanting.endsAt(p.said, start) {
		return false
	}
	return end == len(p.said) || p.offer.referenceAt(p.said, end).end <= end
}

func (p *picking) refer(start int, ref reference) {
	p.fits &= ref.fits
	p.kinds[ref.kind]++
	p.referred, p.inClause, p.dangling = true, true, false
	p.matched = p.matched || ref.fits != 0 || ref.kind == byPosition || ref.kind == byNumber
	p.otherDay = p.otherDay || ref.kind == byDate && ref.fits == 0
	p.counted = p.counted || ref.kind == byNumber && isWord(p.said[start]) && wanting.endsAt(p.said, start)
}

func (p *picking) reading() Reading {
	switch {
	case !p.shapedLikePick():
		return Reading{}
	case p.fits.count() == 1 && !p.roles[alternative] && !p.counted:
		return Reading{Pick, p.fits.first()}
	case p.fits == 0 && !p.matched, p.otherDay && !p.positioned():
		// It asks for something that was not offered, which is a new search.
		return Reading{}
	}
	return Reading{Intent: Unclear}
}

func (p *picking) positioned() bool { return p.kinds[byPosition]+p.kinds[byNumber] > 0 }

func (p *picking) shapedLikePick() bool {
	switch {
	case p.dangling, p.roles[doubt]:
		return false
	case p.roles[request] && !slices.Contains(p.said, "please"):
		return false
	case p.roles[greeting] && !p.roles[verb] && !p.positioned():
		return false
	}
	described := p.kinds[byName]+p.kinds[byTime]+p.kinds[byDate] > 0
	return described || p.positioned() || p.roles[pointer] || p.kinds[byHint] > 0 && p.roles[suffix]
}
