package chat

import (
	"fmt"
	"io"
	"strings"

	"github.com/countersign-engine/countersign/cmd/internal/display"
)

// What a line begins with says whose it is.
const (
	fromUser   = "you> "
	fromModel  = "  (draft) "
	fromAgent  = "agent> "
	fromEngine = "  * "
)

// screen is the only way to the terminal, and escapes all that it is given.
type screen struct {
	out io.Writer
	// open is the beginning of a line that has not been ended.
	open string
}

// extend adds to a line, and begins it if need be.
func (s *screen) extend(from, text string) {
	if s.open != from {
		s.endLine()
		s.open = from
		fmt.Fprint(s.out, from)
	}
	fmt.Fprint(s.out, display.Line(strings.ReplaceAll(text, "\n", " ")))
}

func (s *screen) endLine() {
	if s.open != "" {
		s.open = ""
		fmt.Fprintln(s.out)
	}
}

func (s *screen) say(from, text string) {
	s.endLine()
	display.Speech(s.out, from, text)
}

func (s *screen) note(format string, args ...any) { s.say(fromEngine, fmt.Sprintf(format, args...)) }
