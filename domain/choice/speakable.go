package choice

import (
	"slices"
	"strings"
	"unicode"
)

// line is one line of a model's text, without its misleading sentences.
type line struct {
	kept  string
	blank bool
	// item marks an entry of a list, and subject is the first candidate that the line names.
	item    bool
	subject set
}

// Speakable returns a model's text without the sentences that could mislead: those that claim a write, and those
// that number or order the candidates otherwise than they were offered. The rest stays as written.
func Speakable(modelText string, candidates [][]string) string {
	offered := newOffer(candidates)
	var lines []line
	for text := range strings.Lines(modelText) {
		lines = append(lines, offered.screen(text))
	}
	for start := 0; start < len(lines); {
		end := start + 1
		for lines[start].item && end < len(lines) && (lines[end].item || lines[end].blank) {
			end++
		}
		dropIfMisordered(lines[start:end])
		start = end
	}
	var spoken strings.Builder
	for _, l := range lines {
		spoken.WriteString(l.kept)
	}
	if spoken.Len() == len(modelText) {
		return modelText
	}
	return strings.TrimSpace(spoken.String())
}

func (o offer) screen(text string) line {
	body := strings.TrimRightFunc(text, unicode.IsSpace)
	if body == "" {
		return line{kept: text, blank: true}
	}
	l := line{item: isItem(body)}
	var kept strings.Builder
	for n, sentence := range sentences(body) {
		t := tokenize(spaceCircled.Replace(sentence))
		found := o.mentions(t)
		if i := slices.IndexFunc(found, func(m mention) bool { return !m.position }); i >= 0 && l.subject == 0 {
			l.subject = found[i].fits
		}
		wrong := misnumbered(found)
		if wrong && n == 0 && isDigits(strings.TrimLeft(body, " \t*#")) {
			// The rest of a numbered entry is about the same candidate, and would be left to describe another.
			return line{}
		}
		if !wrong && !claimsWrite(t) && (!misordered(found) || comparing.in(t)) {
			kept.WriteString(sentence)
		}
	}
	if kept.Len() > 0 {
		l.kept = strings.TrimRightFunc(kept.String(), unicode.IsSpace) + text[len(body):]
	}
	return l
}

// spaceCircled keeps a circled number from running into a time that follows it.
var spaceCircled = strings.NewReplacer("①", ",1,", "②", ",2,", "③", ",3,", "④", ",4,", "⑤", ",5,", "⑥", ",6,")

// isItem accepts a bullet, a table's row, or a line that is no sentence.
func isItem(body string) bool {
	return strings.ContainsRune("-*+•·–|", firstRune(strings.TrimSpace(body))) ||
		strings.TrimRight(body, ".!?:。！？：") == body
}

func dropIfMisordered(list []line) {
	var found []mention
	for _, l := range list {
		if l.subject != 0 {
			found = append(found, mention{fits: l.subject})
		}
	}
	if !misordered(found) {
		return
	}
	for i, l := range list {
		if l.subject != 0 {
			list[i].kept = ""
		}
	}
}
