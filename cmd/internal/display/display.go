// Package display words things for a terminal, where nobody's text may act as a control sequence.
package display

import (
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf16"
)

// Line returns the text with all that is not printable escaped as in JSON. Compact JSON keeps its meaning.
func Line(text string) string {
	var line strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			line.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&line, `\u%04x`, unit)
		}
	}
	return line.String()
}

// Printf writes one line.
func Printf(w io.Writer, format string, args ...any) {
	fmt.Fprintln(w, Line(fmt.Sprintf(format, args...)))
}
