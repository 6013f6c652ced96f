package turn

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/limit"
	"github.com/countersign-engine/countersign/eventstore"
)

const (
	// drainWithin is how long running turns get to finish when the node stops.
	drainWithin = 15 * time.Second
	// visitReports is above one, since a report misses a turn whose deadline is locked or not yet written.
	visitReports = 2
)

var errStopping = eventstore.Unavailable(errors.New("the node is stopping"))

// roster knows which turns this node runs, and who is reading which.
type roster struct {
	listeners journal.Watchers[struct{}]
	// living ends when the turns that are left must stop, and stopped is closed once they have.
	living  context.Context
	die     context.CancelCauseFunc
	stopped chan struct{}

	mu       sync.Mutex
	runs     map[uuid.UUID]*run
	draining bool
	working  sync.WaitGroup
	// visited are other nodes' turns in which somebody has shown interest here of late, each with the number of
	// heartbeats that are still to report it.
	visited map[uuid.UUID]int
}

func newRoster() *roster {
	r := &roster{stopped: make(chan struct{}), runs: map[uuid.UUID]*run{}, visited: map[uuid.UUID]int{}}
	r.living, r.die = context.WithCancelCause(context.Background())
	return r
}

// enlist takes a place for one more run.
func (s *Service) enlist(tenant string) (leave func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.draining {
		return nil, errStopping
	}
	release, free := s.Limiter.Try(turnsOf(tenant))
	if !free {
		return nil, limit.ErrBusy
	}
	s.working.Add(1)
	return func() {
		release()
		s.working.Done()
	}, nil
}

// Drain starts no more turns, and returns once those that are running have ended. It interrupts any that take too long.
func (r *roster) Drain() {
	r.mu.Lock()
	r.draining = true
	r.mu.Unlock()
	defer time.AfterFunc(drainWithin, func() { r.die(haltInterrupted) }).Stop()
	r.working.Wait()
	close(r.stopped)
}

func (r *roster) list(local *run) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.runs[local.feed.id] = local
}

// unlist spares a later run of the same id, which a restore can bring about.
func (r *roster) unlist(local *run) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.runs[local.feed.id] == local {
		delete(r.runs, local.feed.id)
	}
}

// running returns nil unless this node runs the turn.
func (r *roster) running(id uuid.UUID) *run {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.runs[id]
}

func (r *roster) allRunning() map[uuid.UUID]*run {
	r.mu.Lock()
	defer r.mu.Unlock()
	return maps.Clone(r.runs)
}

// watch notes that somebody still wants a turn's answer.
func (r *roster) watch(id uuid.UUID) {
	if local := r.running(id); local != nil {
		local.feed.watch(time.Now())
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.visited[id] = visitReports
}

func (r *roster) takeVisited() []uuid.UUID {
	r.mu.Lock()
	defer r.mu.Unlock()
	visited := slices.Collect(maps.Keys(r.visited))
	for _, id := range visited {
		if r.visited[id]--; r.visited[id] == 0 {
			delete(r.visited, id)
		}
	}
	return visited
}

// Moved makes this node's readers of a turn look for new frames, or those in a visit check that it goes on.
func (r *roster) Moved(id uuid.UUID) { r.listeners.Tell(id, struct{}{}) }

// Wanted tells a turn's run, if it is on this node, that the turn is being read elsewhere or may have been ended.
func (r *roster) Wanted(id uuid.UUID) {
	if local := r.running(id); local != nil {
		local.elsewhere.Store(true)
		local.verify()
	}
}

func notify(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
