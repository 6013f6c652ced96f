package provider

import (
	"bufio"
	"io"
	"strings"

	"github.com/tmaxmax/go-sse"

	"github.com/countersign-engine/countersign/domain/model"
)

const (
	maxFrame    = 4 << 20
	maxTrailing = 64 << 10
	doneMark    = "[DONE]"
	errorEvent  = "error"
)

// format reads one answer in one wire format. An empty code means that nothing has gone wrong.
type format interface {
	// frame takes an event, and reports whether nothing of use can follow it.
	frame(event sse.Event) (last bool, failure model.Code)
	// whole takes an answer that came as plain JSON.
	whole(body []byte) model.Code
	// verdict judges what has been taken, however the stream ended.
	verdict() model.Code
}

// read goes by the body and not by its Content-Type, which FastGPT leaves out when it fails early.
func read(body io.Reader, f format, said *transcript) (failure model.Code) {
	buffered := bufio.NewReaderSize(body, 16)
	if beginsWithBrace(buffered) {
		failure = readWhole(buffered, f)
	} else {
		failure = readFrames(buffered, f, said.silence)
	}
	if failure == "" {
		failure = f.verdict()
	}
	if failure == "" {
		said.flush()
	}
	return failure
}

// beginsWithBrace skips a byte order mark, and the blank lines with which some servers keep a connection alive.
func beginsWithBrace(body *bufio.Reader) bool {
	for range maxFrame {
		next, err := body.Peek(1)
		if err != nil || strings.IndexByte(" \t\r\n\uFEFF", next[0]) < 0 {
			return err == nil && next[0] == '{'
		}
		_, _ = body.Discard(1)
	}
	return false
}

func readWhole(body io.Reader, f format) model.Code {
	text, err := io.ReadAll(io.LimitReader(body, maxFrame+1))
	if err != nil || len(text) > maxFrame {
		return model.Broken
	}
	return f.whole(text)
}

func readFrames(body io.Reader, f format, quiet silence) model.Code {
	// The last frame may lack its blank line.
	ended := io.MultiReader(&errorLines{from: body, matched: 1}, strings.NewReader("\n\n"))
	for event, err := range sse.Read(ended, &sse.ReadConfig{MaxEventSize: maxFrame}) {
		if err != nil {
			break
		}
		last, failure := f.frame(event)
		if failure != "" {
			return failure
		}
		if last {
			quiet.windUp()
			_, _ = io.CopyN(io.Discard, body, maxTrailing)
			break
		}
	}
	return ""
}

// errorLines turns llama.cpp's "error:" line, which SSE would ignore, into an error event.
type errorLines struct {
	from io.Reader
	// matched is how much of errorLine the latest bytes spell. It stays full once the line has been found.
	matched int
}

const errorLine = "\nerror:"

func (e *errorLines) Read(p []byte) (int, error) {
	n, err := e.from.Read(p)
	for i := 0; i < n && e.matched < len(errorLine); i++ {
		switch p[i] {
		case errorLine[e.matched]:
			e.matched++
		case '\n':
			e.matched = 1
		default:
			e.matched = 0
		}
		if e.matched == len(errorLine) {
			e.from = io.MultiReader(strings.NewReader("\nevent:"+errorEvent+"\ndata:"+string(p[i+1:n])), e.from)
			return i + 1, nil
		}
	}
	return n, err
}
