package write

import (
	"context"
	"sync"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/limit"
)

// crew runs a node's calls to outside systems, each in its tool's lane, and knows when all have ended.
type crew struct {
	limiter *limit.Limiter
	// open ends when the crew stops taking work, and drained is closed when what it had is done.
	open    context.Context
	close   context.CancelFunc
	drained chan struct{}

	mu      sync.Mutex
	queued  map[errand]bool
	working sync.WaitGroup
}

type errand struct {
	work    string
	command uuid.UUID
}

func newCrew(limiter *limit.Limiter) *crew {
	c := &crew{limiter: limiter, queued: map[errand]bool{}, drained: make(chan struct{})}
	c.open, c.close = context.WithCancel(context.Background())
	return c
}

func (c *crew) stopping() bool { return c.open.Err() != nil }

// reserve takes a place in the lane, or returns nil if none is free or the crew is stopping.
func (c *crew) reserve(lane limit.Lane) (leave func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stopping() {
		return nil
	}
	release, free := c.limiter.Try(lane)
	if !free {
		return nil
	}
	c.working.Add(1)
	return func() {
		release()
		c.working.Done()
	}
}

// queue runs work once the lane has a place, and reports whether that is at once. It drops the work if the same
// is already queued for the command, if the lane's queue is full, or if the crew stops first.
func (c *crew) queue(lane limit.Lane, command uuid.UUID, work func()) (started bool) {
	t := errand{lane.Work, command}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stopping() || c.queued[t] {
		return false
	}
	c.queued[t] = true
	leave, started := c.limiter.Try(lane)
	c.working.Go(func() {
		var err error
		if !started {
			leave, err = c.limiter.Wait(c.open, lane)
		}
		if err == nil {
			work()
			leave()
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.queued, t)
	})
	return started
}

func (c *crew) drain() {
	c.mu.Lock()
	c.close()
	c.mu.Unlock()
	c.working.Wait()
	close(c.drained)
}
