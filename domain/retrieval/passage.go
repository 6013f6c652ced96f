// Package retrieval cuts text into passages, and turns passages and questions into the terms by which they meet.
package retrieval

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

const (
	// MaxPassage bounds the text of a passage, in characters.
	MaxPassage = 600
	maxHeading = 100
)

// Passage is a stretch of a document that lies within one section.
type Passage struct {
	// Heading joins the headings that it stands under, outermost first.
	Heading string
	Text    string
}

var (
	headingLine = regexp.MustCompile(`^(#{1,6})[ \t]+(\S.*?)(?:[ \t]+#+)?\s*$`)
	// breaks are where a long section is cut, the best kind first.
	breaks = [][]string{{"\n\n"}, {"\n"}, {"。", "！", "？", ". ", "! ", "? "}, {"；", "，", "、", "; ", ", "}, {" "}}
)

// Split gives a text's passages in order.
func Split(text string) []Passage {
	var (
		s      splitter
		fenced bool
	)
	for line := range strings.Lines(text) {
		fenced = fenced != (strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~"))
		if level, title := heading(line); level > 0 && !fenced {
			s.endSection(level)
			clear(s.headings[level-1:])
			s.headings[level-1], s.level = title, level
		} else {
			s.body.WriteString(line)
		}
	}
	s.endSection(0)
	return s.passages
}

// heading returns level 0 for any other line, and for one too long to repeat with each passage.
func heading(line string) (level int, title string) {
	if match := headingLine.FindStringSubmatch(line); match != nil && utf8.RuneCountInString(match[2]) <= maxHeading {
		return len(match[1]), match[2]
	}
	return 0, ""
}

type splitter struct {
	passages []Passage
	headings [6]string
	level    int
	body     strings.Builder
}

// endSection is told the level of the next one. A heading with nothing at all under it is its own text.
func (s *splitter) endSection(next int) {
	text := strings.TrimSpace(s.body.String())
	s.body.Reset()
	if text == "" && s.level > 0 && next <= s.level {
		text, s.headings[s.level-1] = s.headings[s.level-1], ""
	}
	var titles []string
	for _, title := range s.headings {
		if title != "" {
			titles = append(titles, title)
		}
	}
	for under := strings.Join(titles, " > "); text != ""; {
		end := cut(text)
		s.passages, text = append(s.passages, Passage{under, strings.TrimSpace(text[:end])}), strings.TrimSpace(text[end:])
	}
}

// cut returns where the first passage of a section ends.
func cut(text string) int {
	window := firstCharacters(text, MaxPassage)
	if len(window) == len(text) {
		return len(text)
	}
	for _, kind := range breaks {
		end := 0
		for _, mark := range kind {
			if at := strings.LastIndex(window, mark); at >= 0 {
				end = max(end, at+len(mark))
			}
		}
		if end > len(window)/3 {
			return end
		}
	}
	return len(window)
}

func firstCharacters(text string, count int) string {
	for at := range text {
		if count--; count < 0 {
			return text[:at]
		}
	}
	return text
}
