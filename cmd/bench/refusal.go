package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
)

// A refusal is a whole answer other than the one wanted. The connection is still good.
type refusal struct{ kind, body string }

func (r refusal) Error() string { return fmt.Sprintf("a request %s: %.500s", r.kind, r.body) }

func (c *client) refusal(what string) error {
	return refusal{strings.TrimSpace(what + " " + cmp.Or(c.field("code"), c.field("state"))), c.answer.body.String()}
}

// refusals counts them by kind.
type refusals struct {
	mu     sync.Mutex
	counts map[string]int64
}

// add reports whether the error is a refusal.
func (r *refusals) add(err error) bool {
	refused, ok := errors.AsType[refusal](err)
	if ok {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.counts == nil {
			r.counts = map[string]int64{}
		}
		r.counts[refused.kind]++
	}
	return ok
}

func (r *refusals) total() (total int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, count := range r.counts {
		total += count
	}
	return total
}

func (r *refusals) String() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	var kinds []string
	for _, kind := range slices.Sorted(maps.Keys(r.counts)) {
		kinds = append(kinds, fmt.Sprint(r.counts[kind], " ", kind))
	}
	return cmp.Or(strings.Join(kinds, "; "), "none")
}
