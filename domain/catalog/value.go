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

// maxCount bounds a count that has no natural limit.
const maxCount = 10_000_000

// count returns a whole number from 1 to most, or the fallback if none is written.
func count[T int | int64](c *compiler, written *T, fallback, most T, at position) T {
	switch {
	case written == nil:
		return fallback
	case *written >= 1 && *written <= most:
	case fallback > 0:
		c.failf(at, "must be from 1 to %d; leave it out for %d", most, fallback)
	default:
		c.failf(at, "must be from 1 to %d", most)
	}
	return *written
}

// filled refuses a variable that is empty, which would otherwise pass for a key that was left out.
func (c *compiler) filled(written string, at position) string {
	value := c.expand(written, at)
	if written != "" && strings.TrimSpace(value) == "" {
		c.failf(at, "is empty; give it a value")
	}
	return value
}

func (c *compiler) timeZone(written string, at position) *time.Location {
	name := c.expand(written, at)
	zone, err := time.LoadLocation(name)
	if err != nil || name == "Local" {
		c.failf(at, "%.80q is not a time zone; write one such as Asia/Shanghai or UTC", written)
	}
	return zone
}
