package catalog

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/countersign-engine/countersign/domain/expression"
	"github.com/countersign-engine/countersign/domain/payload"
)

// Address is a URL with placeholders.
type Address struct {
	// URL has its variables expanded, so it can hold a secret. Its placeholders are as written.
	URL string
	// Target is the URL as written, without its query, so a trace can keep it.
	Target string
	Parts  []URLPart
	// parameters are the names in its query.
	parameters []string
}

// URLPart is some fixed text, and the placeholder that follows it.
type URLPart struct {
	// Text is ready to send, and Written has its variables unexpanded.
	Text, Written string
	// Value is nil in the last part.
	Value *expression.Program
	// InQuery says where the placeholder stands.
	InQuery bool
}

const (
	notAURL = "must be an http or https URL such as https://his.example/bookings, with any {placeholder} in its path or query"
	// urlSyntax is what stays unescaped in the fixed text of a path or query.
	urlSyntax = "!$&'()*+,;=:@[]%/?"
)

var (
	// fixedText is all up to the first brace that is not part of a ${NAME}.
	fixedText = regexp.MustCompile(`^(\$\{[^{}]*\}?|[^{])*`)
	// authority matches only once the host has ended.
	authority = regexp.MustCompile(`^[^/?]*://[^/?]*[/?]`)
	halfAByte = regexp.MustCompile(`%.?$`)
)

func (c *compiler) address(written string, charset payload.Charset, u usage, at position) (a Address) {
	a.Target, _, _ = strings.Cut(written, "?")
	// sample is the URL with a letter for each placeholder.
	var sample string
	for rest, more := written, true; more && c.fault == nil; {
		part := URLPart{Written: fixedText.FindString(rest)}
		text := c.expand(part.Written, at)
		part.Text = c.escapeFixed(text, len(a.Parts) == 0, charset, at)
		a.URL, sample, rest = a.URL+text, sample+text, rest[len(part.Written):]
		if more = rest != ""; more {
			placeholder := c.placeholder(rest, sample, at)
			part.Value, part.InQuery = c.mapping(strings.TrimSpace(placeholder), at, expression.Scalar, u), strings.Contains(sample, "?")
			a.URL, sample, rest = a.URL+"{"+placeholder+"}", sample+"x", strings.TrimPrefix(rest, "{"+placeholder+"}")
		}
		a.Parts = append(a.Parts, part)
	}
	if parsed, fault := parseURL(sample); fault != "" {
		c.failf(at, "%s", fault)
	} else {
		a.parameters = slices.Sorted(maps.Keys(parsed.Query()))
		c.warnIfRefused(parsed, at)
	}
	return a
}

// placeholder returns the expression between the brace that starts text and the next one that closes it.
func (c *compiler) placeholder(text, before string, at position) string {
	source, _, closed := strings.Cut(text[1:], "}")
	switch {
	case !closed || strings.TrimSpace(source) == "" || strings.Contains(source, "{"):
		c.failf(at, "a placeholder is one expression in braces, with no brace inside, such as {args.slotId}; correct it, or write %%7B and %%7D")
	case !authority.MatchString(before):
		c.failf(at, notAURL)
	case halfAByte.MatchString(before):
		c.failf(at, "holds a %% just before a placeholder, which would complete it; write %%25")
	}
	return source
}

// escapeFixed leaves nothing for the transport to escape. It would otherwise encode the whole path anew, and
// turn a placeholder's %2F back into a slash.
func (c *compiler) escapeFixed(text string, hasHost bool, charset payload.Charset, at position) string {
	var host string
	if hasHost {
		if host = authority.FindString(text); host == "" {
			return text
		}
	}
	var escaped strings.Builder
	for _, r := range text[len(host):] {
		if r <= unicode.MaxASCII {
			escaped.WriteString(payload.Percent(string(r), urlSyntax))
		} else if character, err := charset.Escape(string(r)); err == nil {
			escaped.WriteString(character)
		} else {
			c.failf(at, "%v; remove it, or percent-encode it", err)
		}
	}
	return host + escaped.String()
}
