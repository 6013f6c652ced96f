package display

import (
	"io"
	"strconv"
	"strings"

	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/wording"
)

// Speech writes a speaker's text. Its later lines are indented, so that none can pass for another speaker's.
func Speech(w io.Writer, speaker, text string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			Printf(w, "%s%s", speaker, line)
			speaker = strings.Repeat(" ", len(speaker))
		}
	}
}

// Answer returns a result's text, with a line for each candidate that it reads out in the engine's usual words.
func Answer(result contracts.SemanticResult) string {
	text := result.Text
	for i, c := range result.Candidates {
		for _, language := range []wording.Language{wording.English, wording.Chinese} {
			entry := wording.Voice{Language: language}.Say(wording.Candidate, "{number}", strconv.Itoa(i+1), "{label}", c.Label)
			text = strings.Replace(text, entry, "\n"+entry+"\n", 1)
		}
	}
	return text
}
