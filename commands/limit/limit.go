// Package limit bounds how much of each kind of work a node does at once.
package limit

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/countersign-engine/countersign/domain/catalog"
)

// A lane's queue holds so many for each of its places, within bounds.
const (
	waitingEach            = 16
	minWaiting, maxWaiting = 512, 4096
)

// ErrBusy means that a lane is full, and its queue too long or too slow.
var ErrBusy = errors.New("too much of this is in flight; try again shortly")

// Lane names a share of the node. Lanes are never forgotten, so they come from the catalog and not from callers.
type Lane struct {
	Work, Tenant, Name string
	Size               int
}

// Calls is the lane of a tool's own calls.
func Calls(tool *catalog.Tool) Lane { return Lane{"call", tool.Tenant, tool.Name, tool.Concurrency} }

// Questions is the lane of a tool's status calls. It is narrow, since a system that leaves many writes in
// doubt is already in trouble.
func Questions(tool *catalog.Tool) Lane {
	return Lane{"status", tool.Tenant, tool.Name, min(tool.Concurrency, 16)}
}

// Limiter hands out places in lanes, first come first served. Its zero value is ready.
type Limiter struct {
	mu    sync.Mutex
	lanes map[Lane]*places
}

type places struct {
	*semaphore.Weighted
	waiting    atomic.Int32
	maxWaiting int32
}

func (p *places) leave() { p.Release(1) }

// Try takes a place if one is free now.
func (l *Limiter) Try(lane Lane) (leave func(), ok bool) {
	p := l.placesIn(lane)
	return p.leave, p.TryAcquire(1)
}

// TryMany takes several places if they are free now. More than the lane has count as all of them.
func (l *Limiter) TryMany(lane Lane, count int) (leave func(), ok bool) {
	p, taken := l.placesIn(lane), int64(min(count, lane.Size))
	return func() { p.Release(taken) }, p.TryAcquire(taken)
}

// Crowded reports whether the lane's queue is full.
func (l *Limiter) Crowded(lane Lane) bool {
	p := l.placesIn(lane)
	return p.waiting.Load() >= p.maxWaiting
}

// WaitFor is Wait for a bounded time.
func (l *Limiter) WaitFor(ctx context.Context, lane Lane, patience time.Duration) (leave func(), err error) {
	if leave, free := l.Try(lane); free {
		return leave, nil
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return l.Wait(ctx, lane)
}

// Wait takes a place, or returns ErrBusy if none comes free before ctx ends.
func (l *Limiter) Wait(ctx context.Context, lane Lane) (leave func(), err error) {
	p := l.placesIn(lane)
	defer p.waiting.Add(-1)
	if p.waiting.Add(1) > p.maxWaiting || p.Acquire(ctx, 1) != nil {
		return nil, ErrBusy
	}
	return p.leave, nil
}

func (l *Limiter) placesIn(lane Lane) *places {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.lanes == nil {
		l.lanes = map[Lane]*places{}
	}
	p := l.lanes[lane]
	if p == nil {
		p = &places{Weighted: semaphore.NewWeighted(int64(lane.Size)), maxWaiting: int32(min(max(waitingEach*lane.Size, minWaiting), maxWaiting))}
		l.lanes[lane] = p
	}
	return p
}
