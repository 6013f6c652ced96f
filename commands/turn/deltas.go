package turn

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/countersign-engine/countersign/domain/turn"
)

// deltaEvery is the pause after each delta's commit. It bounds their rate, and however slow the log is, it leaves
// a gap in which a cancel can win the turn's next version.
const deltaEvery = 50 * time.Millisecond

// deltas commits a model's text as it comes. The first piece goes at once, and later ones are merged while a
// commit is in flight, so a slow log never holds up the provider.
type deltas struct {
	arrived, finishing chan struct{}
	done               chan error

	mu      sync.Mutex
	pending strings.Builder
}

func (r *run) startDeltas(ctx context.Context) *deltas {
	d := &deltas{arrived: make(chan struct{}, 1), finishing: make(chan struct{}), done: make(chan error, 1)}
	go func() {
		err := d.flush(func(text string) error {
			// What the provider said before it was stopped is kept.
			return r.emit(context.WithoutCancel(ctx), turn.Frame{Type: turn.TypeDelta, Content: turn.Body{Text: text}})
		})
		if err != nil {
			r.stop(err)
		}
		d.done <- err
	}()
	return d
}

func (d *deltas) add(text string) {
	d.mu.Lock()
	d.pending.Grow(len(text))
	d.pending.WriteString(text)
	d.mu.Unlock()
	notify(d.arrived)
}

func (d *deltas) take() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	defer d.pending.Reset()
	return d.pending.String()
}

func (d *deltas) flush(commit func(string) error) error {
	pause := time.NewTimer(0)
	defer pause.Stop()
	for last := false; !last; {
		select {
		case <-d.arrived:
			select {
			case <-pause.C:
			case <-d.finishing:
			}
		case <-d.finishing:
			last = true
		}
		if text := d.take(); text != "" {
			if err := commit(text); err != nil {
				return err
			}
		}
		pause.Reset(deltaEvery)
	}
	return nil
}

// finish returns once all the text is committed.
func (d *deltas) finish() error {
	close(d.finishing)
	return <-d.done
}
