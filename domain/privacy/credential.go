package privacy

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// keyPrefixes begin the keys of well-known services, and JWTs. They are listed by their first letter.
var keyPrefixes = [256][]string{
	'A': {"AKIA", "ASIA", "AKID", "AIza"}, 'L': {"LTAI"}, 'e': {"eyJ"}, 'f': {"fastgpt-"},
	'g': {"ghp_", "gho_", "ghu_", "ghs_", "github_pat_", "glpat-", "gsk_"}, 'h': {"hf_"}, 'n': {"npm_"}, 'r': {"rk_live_"},
	's': {"sk-", "sk_"}, 'w': {"whsec_"}, 'x': {"xoxb-", "xoxp-", "xoxa-", "xapp-"}, 'y': {"ya29."},
}

const (
	shortestKey = 16
	// longestPhrase bounds a quoted password, and the user and password in a URL.
	longestPhrase = 256
)

var (
	inToken = alnumOr("-_.+/=~")
	// link is what joins a cue to its secret, as in `password for the portal is: `.
	link = regexp.MustCompile(`^(?i)["']?(?: (?:for|to|of|on)(?: [\w.@-]+){1,3}?)?[ \t]*(?:is\b|was\b|'s\b|就?是|为|為|我?[改设换][成为]了?|[:=]>?)(?: now\b)?[ \t:=,]*\n?`)
	// remarks are what people say about a password, in the place where they might give it.
	remarks = strings.Fields(`a an the not no none null true false wrong incorrect invalid correct right expired required needed missing lost forgotten
		too very so still also always being going what that this it in on at my your same different weak strong long short empty blank
		locked reset changed set saved stored sent broken working case case-sensitive optional secure safe ok okay fine unknown`)
)

func findCredentials(spans []span, text string) []span {
	for i := 0; i < len(text); {
		end, s := i+1, span{}
		switch c := text[i]; {
		case isLetter(c):
			end = skip(text, i, isLetter)
			if s = knownKey(text, i); s.to == 0 {
				s = cuedSecret(text, end)
			}
		case c >= utf8.RuneSelf && len(secretCues[c]) > 0:
			s = cuedSecret(text, end)
		case c == '-':
			s = privateKey(text, i)
		case c == ':':
			s = urlPassword(text, i)
		}
		if s.to > s.from {
			spans = append(spans, span{s.from, s.to, Credential})
		}
		i = max(end, s.to)
	}
	return spans
}

func knownKey(text string, from int) span {
	if !slices.ContainsFunc(keyPrefixes[text[from]], func(p string) bool { return strings.HasPrefix(text[from:], p) }) {
		return span{}
	}
	if head := text[:min(len(text), from+2*shortestKey)]; !random(text[from:skip(head, from, inToken)], shortestKey) {
		return span{}
	}
	return span{from: from, to: from + len(strings.TrimRight(text[from:skip(text, from, inToken)], "."))}
}

// random tells a made-up string from words: it has a digit, or is long and has capitals inside.
func random(value string, shortest int) bool {
	return len(value) >= shortest && (strings.ContainsAny(value, "0123456789") || len(value) >= shortestKey && strings.ToLower(value[1:]) != value[1:])
}

// fits reports whether a value could be the secret that a cue announces.
func (c cue) fits(value string) bool {
	switch c {
	case passwordCue:
		return value != ""
	case codeCue:
		return random(value, 3) || spoken(value)
	case keyCue, schemeCue:
		return random(value, 8) || len(value) >= shortestKey && !strings.Contains(value, " ")
	default:
		return false
	}
}

// cuedSecret reads the secret that follows, if a cue ends at the offset.
func cuedSecret(text string, cueEnd int) span {
	cue := secretCues.ending(text[:cueEnd]).cue
	if cue == noCue {
		return span{}
	}
	linked := len(link.FindString(text[cueEnd:min(len(text), cueEnd+cueReach)]))
	from := skip(text, cueEnd+linked, among(" \t"))
	s, quoted := valueAt(text, from)
	value := text[s.from:s.to]
	if linked == 0 && !spoken(value) && (!isAlnum(at(value, 0)) || !random(value, 3) || from == cueEnd && isLetter(text[cueEnd-1])) {
		return span{}
	}
	if !cue.fits(value) || value == string(masked) || !quoted && len(value) < shortestKey && slices.Contains(remarks, strings.ToLower(value)) {
		return span{}
	}
	if s.to == from+longestPhrase {
		s.to = skip(text, s.to, inValue)
	}
	return s
}

func inValue(c byte) bool { return c > ' ' && c < utf8.RuneSelf && c != '"' && c != ',' }

// valueAt reads what is in quotes, or digits that are spelled out, or else one word.
func valueAt(text string, from int) (value span, quoted bool) {
	text = text[:min(len(text), from+longestPhrase)]
	if quote := at(text, from); among("\"'`")(quote) {
		from++
		if length := strings.IndexByte(text[from:], quote); length >= 0 {
			return span{from: from, to: from + length}, true
		}
	}
	to := from + len(strings.TrimRight(text[from:skip(text, from, inValue)], ".?;)}'"))
	if groups := readGroups(nil, text, from); len(groups) > 1 && groups[len(groups)-1].to >= to {
		to = groups[len(groups)-1].to
	}
	return span{from: from, to: to}, false
}

// privateKey reads a PEM block. One that is cut short runs to the end of the text.
func privateKey(text string, from int) span {
	const dashes = "-----"
	rest, begins := strings.CutPrefix(text[from:], dashes+"BEGIN ")
	if !begins {
		return span{}
	}
	if label, _, _ := strings.Cut(rest[:min(len(rest), cueReach)], dashes); !strings.Contains(label, "PRIVATE KEY") {
		return span{}
	}
	_, rest, _ = strings.Cut(rest, dashes+"END ")
	_, rest, _ = strings.Cut(rest, dashes)
	return span{from: from, to: len(text) - len(rest)}
}

// urlPassword reads the password of scheme://user:password@host, from the first colon.
func urlPassword(text string, colon int) span {
	if !strings.HasPrefix(text[colon:], "://") {
		return span{}
	}
	from := colon + len("://")
	authority := text[from:skip(text[:min(len(text), from+longestPhrase)], from, func(c byte) bool { return inValue(c) && c != '/' })]
	user, host := strings.IndexByte(authority, ':'), strings.LastIndexByte(authority, '@')
	if user < 0 || host < user {
		return span{}
	}
	return span{from: from + user + 1, to: from + host}
}

// spoken reports whether a value is three or more Chinese numerals.
func spoken(value string) bool {
	_, size := digitAt(value, 0)
	return size > 1 && utf8.RuneCountInString(value) >= 3
}
