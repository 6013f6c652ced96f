package choice

var (
	counters    = newPhrases(`个|位|项|条|号|名|种|款|行`)
	numberLabel = newPhrases(`number|option|choice|item|#|option number|option #|选项|序号|编号|号码`)
	fromLast    = newPhrases(`last|to last|to the last|from last|from the end|from the bottom`)
	theFirst    = newPhrases(`top one|头一个|头一位|最上面|最前面`)
	theLast     = newPhrases(`the last|last one|last option|the final|bottom one|最后一个|最后1个|最后一位|最后一项|最后一条|最后那个|最后那位
		最后的|最后面|最下面`)
	nextToLast = newPhrases(`next to last|penultimate|last but one|the last but one`)
	theMiddle  = newPhrases(`middle one|one in the middle|中间`)
	theFormer  = newPhrases(`former|前者`)
	theLatter  = newPhrases(`latter|后者`)
	earliest   = newPhrases(`earliest|最早`)
	latest     = newPhrases(`最晚`)
)

// positionAt reads words that are marked as a place in the list.
func (o offer) positionAt(t tokens, i int) reference {
	if n, end := o.placeAt(t, i); end > i {
		return reference{end, byPosition, o.numbered(n)}
	}
	return reference{}
}

// placeAt counts from 1, and returns 0 for a place that this list does not have.
func (o offer) placeAt(t tokens, i int) (n, end int) {
	size := o.all.count()
	if start := numberLabel.end(t, i); start > i {
		if n, end = cardinal(t, start); end > start {
			return n, end
		}
	}
	if t.at(i) == "倒" && t.at(i+1) == "数" {
		if n, end = hanOrdinal(t, i+2); end > i+2 && n > 0 {
			return size + 1 - n, end
		}
	}
	if n, end = hanOrdinal(t, i); end > i {
		return n, end
	}
	if n, end = nth(t, i); end > i && !t.is(i-1, "at", "on") {
		if after := fromLast.end(t, end); after > end && n > 0 {
			return size + 1 - n, after
		}
		return n, end
	}
	return namedPlace(t, i, size)
}

func hanOrdinal(t tokens, i int) (n, end int) {
	if t.at(i) == "第" {
		if n, end = cardinal(t, i+1); end > i+1 {
			return n, counters.end(t, end)
		}
	} else if n, end = cardinal(t, i); end > i && t.at(end) == "号" {
		return n, end + 1
	}
	return 0, i
}

func namedPlace(t tokens, i, size int) (n, end int) {
	for _, place := range []struct {
		words  phrases
		n      int
		exists bool
	}{
		{nextToLast, size - 1, true}, {theFirst, 1, true}, {theLast, size, true},
		{theMiddle, 2, size == 3}, {theFormer, 1, size == 2}, {theLatter, 2, size == 2},
	} {
		if end = place.words.end(t, i); end > i && place.exists {
			return place.n, end
		} else if end > i {
			return 0, end
		}
	}
	return 0, i
}

// referenceAt reads the longest reference of any kind. Its end is at most i if there is none.
func (o offer) referenceAt(t tokens, i int) reference {
	described := o.describedAt(t, i)
	position := o.positionAt(t, i)
	if position.end > i && described.kind == byDate && described.end == position.end {
		return described
	}
	return o.orDay(t, i, position).or(o.numberAt(t, i)).or(o.extremeAt(t, i)).or(described)
}

// orDay lets 5号 and "the 5th" be a day of the month too. A day that every candidate shares tells none apart, so it
// is the meaning only when there is no such position.
func (o offer) orDay(t tokens, i int, position reference) reference {
	day, end := dayOfMonth(t, i)
	if end == i || position.end != t.skip(end, "号") || t.is(position.end, "one", "option") {
		return position
	}
	if fits := o.on(date{day: day}); fits != o.all || position.fits == 0 && o.all.count() > 1 {
		position.fits |= fits
	}
	return position
}

func (o offer) numberAt(t tokens, i int) reference {
	n, end := cardinal(t, i)
	if end == i || t[i] == "两" || t.is(i-1, "at", "on") {
		return reference{}
	}
	number := reference{end, byNumber, o.numbered(n)}
	if t.at(i-1) == "the" {
		// "The 2" may be the one at two o'clock.
		number.fits |= o.at(n, 0, wholeDay)
	}
	return number
}

// extremeAt reads "the earliest" or its opposite.
func (o offer) extremeAt(t tokens, i int) reference {
	end, sign := earliest.end(t, i), 1
	if end == i {
		end, sign = latest.end(t, i), -1
	}
	if end == i || o.where(func(m moment) bool { return m.day == date{} && m.minute < 0 }) != 0 {
		return reference{}
	}
	rank := func(m moment) int { return sign * (((m.day.year*13+m.day.month)*32+m.day.day)*24*60 + m.minute) }
	best := rank(o.moments[0])
	for _, m := range o.moments {
		best = min(best, rank(m))
	}
	return reference{end, byTime, o.where(func(m moment) bool { return rank(m) == best })}
}
