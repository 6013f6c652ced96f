package catalog

import (
	"regexp"
	"strings"

	"github.com/goccy/go-yaml/token"
)

// checkMisreads refuses the forms that the YAML library would turn into another value without a word.
func checkMisreads(tokens token.Tokens, text string) error {
	if err := checkFlowLists(tokens); err != nil {
		return err
	}
	if err := checkTabs(tokens); err != nil {
		return err
	}
	return checkEscapes(tokens, strings.Split(text, "\n"))
}

// checkFlowLists keeps {enum: [08:00]} from being read as {enum: [{08: 00}]}.
func checkFlowLists(tokens token.Tokens) error {
	var open []token.Type
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			open = append(open, t.Type)
		case token.SequenceEndType, token.MappingEndType:
			open = open[:max(0, len(open)-1)]
		case token.MappingValueType:
			if len(open) > 0 && open[len(open)-1] == token.SequenceStartType {
				return errorAtLine(t.Position.Line, "a colon stands inside [ ]; quote text that holds one, put { } around a mapping, or close a [ above")
			}
		default:
		}
	}
	return nil
}

// checkTabs keeps two words from being joined: the library drops a tab between them.
func checkTabs(tokens token.Tokens) error {
	for _, t := range tokens {
		if t.Indicator == token.NotIndicator && strings.Contains(strings.TrimSpace(t.Origin), "\t") && !strings.Contains(t.Value, "\t") {
			return errorAtLine(t.Position.Line, "unquoted text holds a tab; use a space, or quote the text")
		}
	}
	return nil
}

var soundEscape = regexp.MustCompile(`\\([^xuU]|$|x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8})`)

// checkEscapes reads the lines themselves, because the library takes any letters for hex digits, as in "C:\users\bob",
// and leaves them out of the token.
func checkEscapes(tokens token.Tokens, lines []string) error {
	checked := 0
	for _, t := range tokens {
		if t.Type != token.DoubleQuoteType || !strings.Contains(t.Origin, `\`) {
			continue
		}
		last := min(len(lines), t.Position.Line+strings.Count(strings.TrimSpace(t.Origin), "\n"))
		for checked = max(checked, t.Position.Line-1); checked < last; checked++ {
			if strings.Contains(soundEscape.ReplaceAllString(lines[checked], ""), `\`) {
				return errorAtLine(checked+1, `\x, \u or \U lacks its hex digits; write \\ for a backslash, or use single quotes`)
			}
		}
	}
	return nil
}
