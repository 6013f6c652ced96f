package choice

// mention is a place where a model's sentence names a candidate, or gives a position.
type mention struct {
	fits     set
	position bool
}

var (
	afterOrdinal = newPhrases(`one|option|choice|candidate|slot|is|up|on the list|in the list|,|是|为`)
	comparing    = newPhrases(`than|unlike|比|不同|不如`)
)

// mentions lists them in order. Descriptions that agree, such as a name and then its time, are one mention.
func (o offer) mentions(t tokens) []mention {
	var found []mention
	for i := 0; i < len(t); {
		ref := o.describedAt(t, i)
		last := len(found) - 1
		if position := o.listedAt(t, i); position.end > max(i, ref.end) {
			found, i = append(found, mention{position.fits, true}), position.end
			continue
		}
		switch {
		case ref.end <= i || ref.kind == byHint || ref.fits == 0:
		case last >= 0 && !found[last].position && found[last].fits&ref.fits != 0:
			found[last].fits &= ref.fits
		default:
			found = append(found, mention{fits: ref.fits})
		}
		i = max(i+1, ref.end)
	}
	return found
}

// listedAt reads a position where prose uses it for a place in the list, and not as in "your first visit" or 第二天.
func (o offer) listedAt(t tokens, i int) reference {
	if n, end := cardinal(t, i); end > i && !isWord(t[i]) && !t.is(i-1, ":", "-", "/", "月") {
		named := o.describedAt(t, t.skip(end, ",", "|")).end > end
		opens := i == 0 || t.is(i-1, ",", "*", "|", "#")
		if opens && (named || t.is(end, ",", "|", "*")) || named && t.at(end) == "," {
			return reference{end, byPosition, o.numbered(n)}
		}
	}
	position := o.positionAt(t, i)
	end := position.end
	switch {
	case end <= i:
	case t.at(end-1) == "号" && t[i] != "第" && o.orDay(t, i, reference{end: end}).fits != 0:
	case counters.endsAt(t, end), numberLabel.startsAt(t, i), t.is(end-1, "one", "option"), afterOrdinal.startsAt(t, end):
		return position
	case end == len(t), o.describedAt(t, end).end > end:
		return position
	}
	return reference{}
}

// misnumbered reports whether a position is given to a candidate that does not have it.
func misnumbered(found []mention) bool {
	// In "Bravo is second" the name comes first, and in "the second is Bravo" last.
	step := 1
	if len(found) > 0 && !found[0].position && found[len(found)-1].position {
		step = -1
	}
	for i, m := range found {
		if j := i + step; m.position && j >= 0 && j < len(found) && !found[j].position && found[j].fits&m.fits == 0 {
			return true
		}
	}
	return false
}

// misordered reports whether candidates are brought up in another order than they were offered in. One that is named
// again, or given its position, misleads nobody.
func misordered(found []mention) bool {
	var seen, passed set
	for i, m := range found {
		if m.position || i > 0 && found[i-1].position {
			continue
		}
		ahead := m.fits &^ passed
		if ahead == 0 && m.fits&seen == 0 {
			return true
		}
		if ahead != 0 {
			passed = 1<<(ahead.first()+1) - 1
		}
		seen |= m.fits
	}
	return false
}
