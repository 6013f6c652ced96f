package eventstore

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	maxQueued = 8192
	// wholeBatch is how many appends are never worth sharing between two commits.
	wholeBatch = 24
	retryPause = 100 * time.Millisecond
)

// committer keeps one commit in flight and gathers new appends meanwhile. It has no timer: a lone
// append goes at once.
type committer struct {
	store   *Store
	pool    *pgxpool.Pool
	commits atomic.Int64
	stopped chan struct{}

	mu      sync.Mutex
	arrived *sync.Cond
	queue   []*pending
	closed  bool
	// crowd is about how many callers have lately been appending at once.
	crowd int
}

func startCommitter(store *Store, pool *pgxpool.Pool) *committer {
	c := &committer{store: store, pool: pool, stopped: make(chan struct{})}
	c.arrived = sync.NewCond(&c.mu)
	go func() {
		defer close(c.stopped)
		for batch := c.next(0); len(batch) > 0; batch = c.next(len(batch)) {
			c.commit(batch)
		}
	}()
	return c
}

func (c *committer) submit(p *pending) error {
	p.deadline = time.Now().Add(patience)
	if p.Change != nil {
		// Its work would hold up the queue.
		c.commit([]*pending{p})
		return <-p.done
	}
	c.mu.Lock()
	accepted := !c.closed && len(c.queue) < maxQueued
	if accepted {
		c.queue = append(c.queue, p)
	}
	c.mu.Unlock()
	if !accepted {
		return Unavailable(errors.New("it is closed or has too many appends waiting"))
	}
	c.arrived.Signal()
	return <-p.done
}

// next returns nothing only once the committer is closed and drained. answered is the size of the batch before.
//
// It takes at most half of the crowd. Callers that wait for their answers otherwise settle into one large batch
// and one small one, and the processors have nothing to do while the large one commits.
func (c *committer) next(answered int) (batch []*pending) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(c.queue) == 0 && !c.closed {
		c.arrived.Wait()
	}
	if c.crowd > 2 {
		// The first append woke this goroutine ahead of others that are ready to run. Yielding lets theirs join.
		c.mu.Unlock()
		runtime.Gosched()
		c.mu.Lock()
	}
	c.crowd = max(c.crowd*9/10, answered+len(c.queue))
	batch, c.queue = splitBatch(c.queue, max(wholeBatch, (c.crowd+1)/2))
	return batch
}

func (c *committer) stop() {
	c.mu.Lock()
	c.closed = true
	c.mu.Unlock()
	c.arrived.Signal()
	<-c.stopped
	c.pool.Close()
}

// commit answers every append of the batch. Each round answers some of them or waits, and none
// outlives its deadline. Newcomers never join, so a stream of conflicts cannot starve the rest.
func (c *committer) commit(batch []*pending) {
	for {
		now := time.Now()
		batch = slices.DeleteFunc(batch, func(p *pending) bool {
			return now.After(p.deadline) && p.answer(Unavailable(context.DeadlineExceeded))
		})
		if len(batch) == 0 {
			return
		}
		batch = c.attempt(batch)
	}
}

// attempt sends the batch once, and returns the appends that are still unanswered.
func (c *committer) attempt(batch []*pending) []*pending {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	conn, err := c.pool.Acquire(ctx)
	if err != nil {
		return keepDoubted(batch, err)
	}
	call := newCall(batch)
	err = batch[0].Change.around(ctx, conn.Conn(), func() (bool, error) {
		c.store.trips.Add(1)
		err := call.send(ctx, conn.Conn(), c.store.tail.end())
		return call.committed(), err
	})
	conn.Release()
	switch {
	case errors.As(err, new(*StaleError)):
		return answerAll(batch, c.confirmConflict(ctx, batch[0], err))
	case err != nil:
		return c.failed(ctx, batch, err)
	case call.committed():
		batch[0].Epoch.saw(call.head.Position)
		c.store.tail.add(call.rows, call.after, call.head)
		c.commits.Add(1)
		return answerAll(batch, nil)
	case slices.Contains(call.stale, epochCondition):
		return c.epochEnded(ctx, batch)
	}
	return slices.DeleteFunc(batch, func(p *pending) bool {
		conflict := call.conflict(p)
		return conflict != nil && p.answer(c.confirmConflict(ctx, p, conflict))
	})
}

func (c *committer) epochEnded(ctx context.Context, batch []*pending) []*pending {
	if err := c.store.renewEpoch(ctx, batch[0].Epoch, false); err != nil {
		// The database has just answered, so the likely fault is one dead connection in the readers' pool.
		time.Sleep(retryPause)
		return batch
	}
	for _, p := range batch {
		p.answer(c.confirmConflict(ctx, p, &StaleError{}))
	}
	return nil
}

func (c *committer) failed(ctx context.Context, batch []*pending, err error) []*pending {
	state, certain := rolledBack(err)
	switch {
	case !certain:
		// The commit may have happened, or may yet. Sending it again is safe, since it expects versions
		// that it moves on itself.
		for _, p := range batch {
			p.doubted = true
		}
	case state == lockTimedOut:
		c.store.evictStalledHolder(ctx)
		return batch
	case causedByData(state) && len(batch) == 1:
		return answerAll(batch, fmt.Errorf("the database refused an append: %w", err))
	case causedByData(state):
		for _, p := range batch {
			c.commit([]*pending{p})
		}
		return nil
	}
	return keepDoubted(batch, err)
}

// keepDoubted fails at once the appends that are known not to be committed, and pauses for the others.
func keepDoubted(batch []*pending, err error) []*pending {
	batch = slices.DeleteFunc(batch, func(p *pending) bool { return !p.doubted && p.answer(Unavailable(err)) })
	if len(batch) > 0 {
		time.Sleep(retryPause)
	}
	return batch
}

// confirmConflict finds out whether a doubted append has met its own earlier copy. Versions and epochs only
// move on, so after a stale one no copy can still commit, and a look-up is final. An exclusion can be freed
// again, and a counter can fall, so after those conflicts the doubt stands.
func (c *committer) confirmConflict(ctx context.Context, p *pending, conflict error) error {
	if !p.doubted {
		return conflict
	}
	if _, stale := errors.AsType[*StaleError](conflict); !stale {
		return Unavailable(errors.New("an earlier attempt may yet be committed"))
	}
	var position int64
	last := &p.rows[len(p.rows)-1]
	err := c.pool.QueryRow(ctx,
		"select position from countersign.events where stream = $1 and version = $2 and append_id = $3",
		last.Stream, last.Version, last.appendID).Scan(&position)
	if errors.Is(err, pgx.ErrNoRows) {
		return conflict
	}
	p.Epoch.saw(position)
	return Unavailable(err)
}

// answer returns true, so that a filter can answer an append and drop it in one step.
func (p *pending) answer(err error) bool {
	p.done <- err
	return true
}

func answerAll(batch []*pending, err error) []*pending {
	for _, p := range batch {
		p.answer(err)
	}
	return nil
}
