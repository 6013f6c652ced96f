package turn

import (
	"sync"
	"time"

	"github.com/google/uuid"
)

// feed shows a running turn to readers on its own node. They share one committed state and take from it at
// their own pace, so a reader that stalls costs no memory and holds up nobody.
type feed struct {
	id uuid.UUID

	mu      sync.Mutex
	entry   entry
	changed chan struct{}
	closed  bool
	// watched is when a reader or a poll last showed interest.
	watched time.Time
}

func newFeed(e entry) *feed {
	return &feed{id: e.Stream, entry: e, changed: make(chan struct{}), watched: time.Now()}
}

func (f *feed) latest() entry {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.entry
}

// next returns the latest state, and a channel that is closed when there is another. That is nil once the run is over.
func (f *feed) next() (entry, <-chan struct{}) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed {
		return f.entry, nil
	}
	return f.entry, f.changed
}

func (f *feed) publish(e entry) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.closed {
		close(f.changed)
		f.entry, f.changed = e, make(chan struct{})
	}
}

func (f *feed) close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closed = true
	close(f.changed)
}

// watch notes interest at the given time, and returns when there last was any.
func (f *feed) watch(at time.Time) time.Time {
	f.mu.Lock()
	defer f.mu.Unlock()
	if at.After(f.watched) {
		f.watched = at
	}
	return f.watched
}
