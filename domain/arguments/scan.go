package arguments

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// Validation does exact arithmetic, whose cost grows with a number's digits and exponent. Every float64 fits.
const (
	maxNumberLength = 100
	maxExponent     = 400
)

const reasonMalformed = "is not well-formed JSON"

var reasonHugeNumber = fmt.Sprintf("must be a number of at most %d characters with an exponent within ±%d", maxNumberLength, maxExponent)

type rules struct {
	maxDepth        int
	boundNumbers    bool
	allowBrokenText bool
}

// A scanner reads through a bytes.Buffer because the decoder then neither copies nor alters the input.
type scanner struct {
	input   bytes.Buffer
	decoder jsontext.Decoder
}

var scanners = sync.Pool{New: func() any { return new(scanner) }}

func openScanner(raw []byte, allowBrokenText bool) *scanner {
	s := scanners.Get().(*scanner)
	s.input = *bytes.NewBuffer(raw)
	s.decoder.Reset(&s.input, jsontext.AllowInvalidUTF8(allowBrokenText))
	return s
}

func (s *scanner) close() {
	s.input = bytes.Buffer{}
	s.decoder.Reset(&s.input)
	scanners.Put(s)
}

func scan(raw []byte, r rules) error {
	s := openScanner(raw, r.allowBrokenText)
	defer s.close()
	for {
		if err := s.step(r); err != nil {
			return s.explain(err, raw)
		}
		depth := s.decoder.StackDepth()
		if depth > r.maxDepth {
			return &Error{Reason: fmt.Sprintf("is nested more than %d levels deep", r.maxDepth)}
		}
		if depth == 0 {
			return checkEnd(raw[s.decoder.InputOffset():])
		}
	}
}

func checkEnd(rest []byte) error {
	if len(bytes.TrimLeft(rest, " \t\r\n")) > 0 {
		return &Error{Reason: "has more text after the JSON value"}
	}
	return nil
}

var errHugeNumber = errors.New("huge number")

func (s *scanner) step(r rules) error {
	if !r.boundNumbers || s.decoder.PeekKind() != '0' {
		_, err := s.decoder.ReadToken()
		return err
	}
	literal, err := s.decoder.ReadValue()
	if err == nil && !bounded(literal) {
		return errHugeNumber
	}
	return err
}

func bounded(number []byte) bool {
	if len(number) > maxNumberLength {
		return false
	}
	e := bytes.IndexAny(number, "eE")
	if e < 0 {
		return true
	}
	exponent, err := strconv.Atoi(string(number[e+1:]))
	return err == nil && -maxExponent <= exponent && exponent <= maxExponent
}

var (
	byteOrderMark = []byte("\uFEFF")
	surrogate     = regexp.MustCompile(`^\\u[dD][89a-fA-F][[:xdigit:]]{2}`)
)

// explain words a fault afresh, because the decoder's own messages quote the input.
func (s *scanner) explain(err error, raw []byte) *Error {
	syntax, located := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, errHugeNumber):
		return &Error{s.field(s.decoder.StackPointer()), reasonHugeNumber}
	case errors.Is(err, io.EOF):
		return &Error{Reason: "is empty"}
	case !located:
		return &Error{Reason: reasonMalformed}
	case errors.Is(err, jsontext.ErrDuplicateName):
		return &Error{s.field(syntax.JSONPointer), "is given more than once"}
	case !utf8.Valid(raw):
		return &Error{s.field(syntax.JSONPointer), "is not valid UTF-8"}
	case bytes.HasPrefix(raw, byteOrderMark):
		return &Error{Reason: "starts with a byte order mark; save it as UTF-8 without one"}
	case surrogate.Match(raw[min(int(syntax.ByteOffset), len(raw)):]):
		return &Error{s.field(syntax.JSONPointer), "holds half of a surrogate pair"}
	default:
		return &Error{s.field(syntax.JSONPointer), fmt.Sprintf("%s (at byte %d)", reasonMalformed, syntax.ByteOffset)}
	}
}

func (s *scanner) field(pointer jsontext.Pointer) string {
	path, level := "", 0
	for step := range pointer.Tokens() {
		if level++; level > s.decoder.StackDepth() {
			break
		}
		if container, _ := s.decoder.StackIndex(level); container == '[' {
			path += "[" + step + "]"
		} else {
			path = JoinField(path, step)
		}
	}
	return path
}
