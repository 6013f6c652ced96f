package chat

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/countersign-engine/countersign/contracts"
)

// typeAhead bounds the lines that are read before their turn.
const typeAhead = 256

// input is a line, or the error that ended the reading.
type input struct {
	text string
	// seen is what had been shown when the line came.
	seen contracts.Seen
	err  error
}

// read sends each line as it comes, and closes the channel after the last.
func (c *chat) read(ctx context.Context, inputs chan<- input) {
	defer close(inputs)
	source := decoded(c.In)
	for ended := false; !ended; {
		text, err := readLine(source)
		if ended = err != nil; errors.Is(err, io.EOF) {
			err = nil
		}
		if text == "" && err == nil && (ended || !c.Live) {
			continue
		}
		select {
		case inputs <- input{text, *c.seen.Load(), err}:
		case <-ctx.Done():
			return
		}
	}
}

// decoded follows a byte order mark. It looks for one only after a first byte that could begin it, since
// looking would hold up a short first line.
func decoded(r io.Reader) *bufio.Reader {
	source := bufio.NewReader(r)
	if first, _ := source.Peek(1); len(first) == 1 && first[0] >= 0xef {
		return bufio.NewReader(transform.NewReader(source, unicode.BOMOverride(transform.Nop)))
	}
	return source
}

// readLine ends a line at CR or LF, and keeps of a long one only enough to show that it is too long.
func readLine(source *bufio.Reader) (string, error) {
	var line []byte
	for {
		b, err := source.ReadByte()
		switch ended := err != nil || b == '\n' || b == '\r'; {
		case ended && len(line) > contracts.MaxTextBytes:
			return string(line), err
		case ended:
			return strings.TrimSpace(string(line)), err
		case len(line) <= contracts.MaxTextBytes:
			line = append(line, b)
		}
	}
}
