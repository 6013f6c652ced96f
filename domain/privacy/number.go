package privacy

import (
	"cmp"
	"strings"
)

const (
	fewestDigits = 6
	mostDigits   = 20
)

// number is some neighbouring groups of digits, with what stands around them.
type number struct {
	span
	digits, spelling string
	cue              cue
	// plus means that it opens with a plus sign, and x that an X follows it, as a check digit may.
	plus, x bool
	// coded means that its run touches Latin letters, as in a slot's id or a UUID.
	coded bool
}

func findNumbers(spans []span, text, key string) []span {
	var buffer [16]group
	for i := 0; i < len(text); i++ {
		if c := text[i]; !isDigit(c) && c < 0xE3 {
			continue
		}
		if groups := readGroups(buffer[:0], text, i); len(groups) > 0 {
			spans = run{text, key, groups}.find(spans)
			i = groups[len(groups)-1].to - 1
		}
	}
	return spans
}

// run is groups of digits that follow each other. It may hold several numbers, such as a date and then a phone's.
type run struct {
	text, key string
	groups    []group
}

func (r run) find(spans []span) []span {
	// Most runs are a count, a time or a date, and looking no further at those halves the cost of a text.
	if g := r.groups; g[len(g)-1].to-g[0].from < fewestDigits || len(g) == 3 && g[1].joint == dash && len(g[0].digits) == 4 && len(g[1].digits) == 2 && len(g[2].digits) == 2 {
		return spans
	}
	for first := 0; first < len(r.groups); first++ {
		if !breaks(r.groups, first) {
			continue
		}
		if n, ok := classify(r.readings(first)); ok {
			spans = append(spans, n.span)
			for first+1 < len(r.groups) && r.groups[first+1].from < n.to {
				first++
			}
		}
	}
	return spans
}

// readings lists the numbers that could begin with a group, the shortest first.
func (r run) readings(first int) (numbers []number) {
	var opening number
	for end, count := first+1, 0; end <= len(r.groups); end++ {
		if count += len(r.groups[end-1].digits); count > mostDigits {
			break
		}
		if count < fewestDigits || !breaks(r.groups, end) {
			continue
		}
		if numbers == nil {
			opening = r.opening(first)
		}
		n := opening
		n.digits, n.spelling = spell(r.groups[first:end])
		r.close(&n, end)
		numbers = append(numbers, n)
	}
	return numbers
}

// opening reads what stands before a number. A bracket, a plus sign or the letters of a passport's number are part of it.
func (r run) opening(first int) number {
	text, from := r.text, r.groups[first].from
	n := number{plus: at(text, from-1) == '+' && !isDigit(at(text, from-2))}
	if n.plus {
		from--
	}
	if at(text, from-1) == '(' && first+1 < len(r.groups) && r.groups[first+1].joint == bracket {
		from--
	}
	before := at(text, from-1)
	n.coded = !r.groups[first].spoken && (isLetter(before) || among("-_")(before) && r.codeBefore(first))
	n.from, n.cue = from, cueBefore(text[:from])
	if letters := len(strings.TrimRight(text[max(0, from-2):from], "ABCDEFGHIJKLMNOPQRSTUVWXYZ")) + max(0, from-2); n.cue == noCue && letters < from {
		if cmp.Or(cueBefore(text[:letters]), r.keyCue(letters)) == nationalCue {
			n.from, n.cue, n.coded = letters, nationalCue, false
		}
	}
	n.cue = cmp.Or(n.cue, r.keyCue(from))
	return n
}

// keyCue is the cue of the JSON name, which speaks only for what opens its value.
func (r run) keyCue(from int) cue {
	if from > 0 {
		return noCue
	}
	return cueBefore(r.key)
}

// codeBefore reports whether dashes tie a group to letters before it.
func (r run) codeBefore(first int) bool {
	from := r.groups[first].from
	return isLetter(at(r.text, from-2)) || at(r.text, from-1) == '_' || first > 0 && len(r.groups[first-1].digits) < wholeNumber
}

// close reads what stands after a number.
func (r run) close(n *number, end int) {
	text, last := r.text, r.groups[end-1]
	n.to = last.to
	if x := skip(text[:min(len(text), n.to+1)], n.to, among(" -")); len(n.digits) == 17 {
		if strings.HasPrefix(text[x:], "叉") {
			n.x, n.to = true, x+len("叉")
		} else if at(text, x)|' ' == 'x' && !isAlnum(at(text, x+1)) {
			n.x, n.to = true, x+1
		}
	}
	after := at(text, n.to)
	if after == ')' && strings.Count(text[n.from:n.to], "(") > strings.Count(text[n.from:n.to], ")") {
		n.to++
	}
	extension := after == 'x' && isDigit(at(text, n.to+1))
	n.coded = n.coded || !last.spoken && !extension && (isLetter(after) || among("-_")(after) && isLetter(at(text, n.to+1)))
	if strings.HasPrefix(text[n.to:], "元") {
		n.cue = ordinaryCue
	}
}
