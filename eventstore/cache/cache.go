// Package cache is the bounded in-memory cache that every part uses.
//
// It is the only package that may import otter. The compiler builds otter's many generic types again in each
// package that can see one, which takes seconds each time, so here they are built once and hidden.
package cache

import (
	"time"

	"github.com/maypok86/otter/v2"
)

// Options bound a cache.
type Options[K comparable, V any] struct {
	// Size is the most entries, or with Weigh the most weight.
	Size  int
	Weigh func(K, V) int
	// Life, unless it is 0, is how long an entry lasts after it was last set.
	Life time.Duration
}

// Cache forgets its least useful entries. It is safe for concurrent use.
type Cache[K comparable, V any] struct{ entries entries }

// New returns an empty cache.
func New[K comparable, V any](o Options[K, V]) Cache[K, V] {
	var weigh func(key, value any) uint32
	if o.Weigh != nil {
		weigh = func(key, value any) uint32 { return uint32(min(o.Weigh(key.(K), value.(V)), o.Size)) }
	}
	return Cache[K, V]{newEntries(o.Size, weigh, o.Life)}
}

// GetIfPresent returns the key's value, if it has one.
func (c Cache[K, V]) GetIfPresent(key K) (V, bool) { return typed[V](c.entries.GetIfPresent(key)) }

// Set gives the key a value.
func (c Cache[K, V]) Set(key K, value V) { c.entries.Set(key, value) }

// SetIfAbsent gives the key a value, unless it has one.
func (c Cache[K, V]) SetIfAbsent(key K, value V) { c.entries.SetIfAbsent(key, value) }

// Invalidate removes the key, and returns the value that it had.
func (c Cache[K, V]) Invalidate(key K) (V, bool) { return typed[V](c.entries.Invalidate(key)) }

// Obtain returns the key's value, and builds one if there is none. Callers that come meanwhile wait for it.
func (c Cache[K, V]) Obtain(key K, build func() V) V {
	value, _ := typed[V](c.entries.ComputeIfAbsent(key, func() (any, bool) { return build(), false }))
	return value
}

// Replace sets or removes the key in one step, unless it has a value that stays.
func (c Cache[K, V]) Replace(key K, value V, remove bool, stays func(V) bool) {
	c.entries.replace(key, value, remove, func(old any) bool { return stays(old.(V)) })
}

// Each visits every entry.
func (c Cache[K, V]) Each(visit func(K, V)) {
	c.entries.each(func(key, value any) { visit(key.(K), value.(V)) })
}

// Len is about how many entries there are.
func (c Cache[K, V]) Len() int { return c.entries.EstimatedSize() }

func typed[V any](value any, found bool) (V, bool) {
	v, _ := value.(V)
	return v, found
}

type entries interface {
	GetIfPresent(key any) (any, bool)
	Set(key, value any) (any, bool)
	SetIfAbsent(key, value any) (any, bool)
	Invalidate(key any) (any, bool)
	ComputeIfAbsent(key any, build func() (any, bool)) (any, bool)
	EstimatedSize() int
	replace(key, value any, remove bool, stays func(any) bool)
	each(visit func(key, value any))
}

type otterEntries struct{ *otter.Cache[any, any] }

//go:noinline
func newEntries(size int, weigh func(key, value any) uint32, life time.Duration) entries {
	options := &otter.Options[any, any]{MaximumSize: size}
	if weigh != nil {
		options = &otter.Options[any, any]{MaximumWeight: uint64(size), Weigher: weigh}
	}
	if life > 0 {
		options.ExpiryCalculator = otter.ExpiryWriting[any, any](life)
	}
	return otterEntries{otter.Must(options)}
}

func (e otterEntries) replace(key, value any, remove bool, stays func(any) bool) {
	e.Compute(key, func(old any, found bool) (any, otter.ComputeOp) {
		switch {
		case found && stays(old):
			return old, otter.CancelOp
		case remove:
			return nil, otter.InvalidateOp
		}
		return value, otter.WriteOp
	})
}

func (e otterEntries) each(visit func(key, value any)) {
	for key, value := range e.All() {
		visit(key, value)
	}
}
