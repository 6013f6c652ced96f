package journal

import (
	"slices"
	"sync"

	"github.com/google/uuid"
)

// Watchers are those on this node who wait for news of a stream. Its zero value is ready.
type Watchers[T any] struct {
	mu       sync.Mutex
	watching map[uuid.UUID][]chan T
}

// Watch returns a channel that holds one piece of news. More is dropped until that is taken.
func (w *Watchers[T]) Watch(stream uuid.UUID) chan T {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.watching == nil {
		w.watching = map[uuid.UUID][]chan T{}
	}
	news := make(chan T, 1)
	w.watching[stream] = append(w.watching[stream], news)
	return news
}

// Forget ends a Watch.
func (w *Watchers[T]) Forget(stream uuid.UUID, news chan T) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.watching[stream] = slices.DeleteFunc(w.watching[stream], func(other chan T) bool { return other == news }); len(w.watching[stream]) == 0 {
		delete(w.watching, stream)
	}
}

// Tell reports whether anybody was watching. It never blocks.
func (w *Watchers[T]) Tell(stream uuid.UUID, value T) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, news := range w.watching[stream] {
		select {
		case news <- value:
		default:
		}
	}
	return len(w.watching[stream]) > 0
}
