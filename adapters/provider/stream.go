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
	// frame takes an event, and reports whether nothing of use can follow it. It must not keep data.
	frame(kind string, data []byte) (last bool, failure model.Code)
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
	var data []byte
	for event, err := range sse.Read(ended, &sse.ReadConfig{MaxEventSize: maxFrame}) {
		if err != nil {
			break
		}
		data = append(data[:0], strings.TrimSpace(event.Data)...)
		last, failure := f.frame(event.Type, data)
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
