package catalog

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	day              = 24 * time.Hour
	maxRetentionDays = 36_500
)

// Retaining lists the tenants whose content has a term.
func (c *Catalog) Retaining() []*Tenant {
	return slices.DeleteFunc(slices.Collect(maps.Values(c.tenantsByName)), func(t *Tenant) bool { return t.Retention == 0 })
}

// retention refuses a bare number of m, which could be meant as months and would destroy content within minutes.
func (c *compiler) retention(written string, at position) time.Duration {
	if written == "" {
		return 0
	}
	text := c.expand(written, at)
	term, err := time.ParseDuration(text)
	if digits, inDays := strings.CutSuffix(text, "d"); inDays {
		var days uint64
		days, err = strconv.ParseUint(digits, 10, 16)
		term = time.Duration(days) * day
	}
	if err != nil || strings.HasSuffix(text, "m") || term < time.Second || term > maxRetentionDays*day {
		c.failf(at, "%.80q is not a term; write from 1s to %dd in days, hours or seconds, such as 90d or 36h", written, maxRetentionDays)
	}
	return term
}
