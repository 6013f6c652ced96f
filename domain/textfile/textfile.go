// Package textfile gives a file that a person saved one form, whatever their editor added.
package textfile

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Plain drops a byte order mark, and ends lines with \n.
func Plain(saved string) string { return lineEnds.Replace(strings.TrimPrefix(saved, "\uFEFF")) }

// Clean is Plain for a text that must be UTF-8 and not blank. It drops outer blank space too. The limit is in bytes
// as saved. Its error reads on from the file's name, and quotes none of the text.
func Clean(saved string, limit int) (string, error) {
	switch {
	case len(saved) > limit:
		return "", fmt.Errorf("is over %d KiB; split it", limit>>10)
	// UTF-16 without its mark passes for UTF-8 full of NULs.
	case !utf8.ValidString(saved) || strings.ContainsRune(saved, 0):
		return "", errors.New("is not UTF-8 text; save it as UTF-8")
	}
	text := strings.TrimSpace(Plain(saved))
	if text == "" {
		return "", errors.New("is empty; write something in it, or remove it")
	}
	return text, nil
}
