package provider

import (
	"bytes"
	"io"
	"strings"
)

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
		if e.matched == 0 {
			// Nothing matters until the next line.
			skipped := bytes.IndexByte(p[i:n], '\n')
			if skipped < 0 {
				break
			}
			i += skipped
		}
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
