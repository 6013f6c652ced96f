package catalog

import (
	"regexp"
	"strings"
	"time"
)

// reference matches the escape $${, a ${NAME}, or a ${ that is neither.
var reference = regexp.MustCompile(`\$\$\{|\$\{([A-Za-z_][A-Za-z0-9_]*\})?`)

// expand replaces each ${NAME} once. A variable may hold a secret, so errors quote what was written, never the result.
func (c *compiler) expand(written string, at position) string {
	if !strings.Contains(written, "${") {
		return written
	}
	return reference.ReplaceAllStringFunc(written, func(match string) string {
		switch match {
		case "$${":
			return "${"
		case "${":
			c.failf(at, "${ must start a variable such as ${NAME}, with no default; write $${ for the characters themselves")
			return ""
		}
		name := match[len("${") : len(match)-len("}")]
		value, set := c.env(name)
		if !set {
			c.failf(at, "the environment variable %s is not set; set it on every node", name)
		}
		return value
	})
}

var (
	idPattern       = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)
	toolNamePattern = regexp.MustCompile(`^[A-Za-z0-9_.-]{1,64}$`)
)

// IsName reports whether text may name something in a catalog.
func IsName(text string) bool { return idPattern.MatchString(text) }

func (c *compiler) id(written string, at position) string {
	id := c.expand(written, at)
	if !idPattern.MatchString(id) {
		c.failf(at, "%.80q is not a valid name; use 1 to 64 ASCII letters, digits, _ and -", written)
	}
	return id
}

// toolName refuses a name of dots alone, which a URL's path cannot carry.
func (c *compiler) toolName(written string, at position) string {
	name := c.expand(written, at)
	if !toolNamePattern.MatchString(name) || strings.Trim(name, ".") == "" {
		c.failf(at, "%.80q is not a valid name; use 1 to 64 ASCII letters, digits, _, - and dots", written)
	}
	return name
}

// A span is the default and the upper limit of a duration.
type span struct{ fallback, most time.Duration }

func (c *compiler) duration(written string, at position, s span) time.Duration {
	if written == "" {
		return s.fallback
	}
	d, err := time.ParseDuration(c.expand(written, at))
	switch {
	case err != nil:
		c.failf(at, "%.80q is not a duration; write a number with ms, s, m or h, such as 30s or 1h30m", written)
	case d < time.Millisecond:
		c.failf(at, "must be at least 1ms; raise it, or leave the key out")
	case d > s.most:
		c.failf(at, "must be at most %s; lower it", strings.TrimSuffix(strings.TrimSuffix(s.most.String(), "0s"), "0m"))
	}
	return d
}
