package eventstore

import (
	"bytes"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
)

const tailBytes = 4 << 20

// tail is the latest unbroken run of events that this process has committed. It spares followers reading them back.
type tail struct {
	mu sync.Mutex
	// events is only appended to or replaced, so a slice of it can be used without the lock.
	events []Envelope
	size   int
	head   Head
}

func (t *tail) end() Head {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.head
}

// add takes the rows of a commit that ended at head. It followed the hash after, if that is known. Positions
// alone cannot show that it continues the run, since a restore gives them out again.
func (t *tail) add(rows []*row, after []byte, head Head) {
	t.mu.Lock()
	defer t.mu.Unlock()
	position := head.Position - int64(len(rows))
	if !bytes.Equal(after, t.head.Hash) {
		t.keep(nil)
	} else if t.size > tailBytes {
		t.keep(t.events[(len(t.events)+1)/2:])
	}
	for i, r := range rows {
		e := *r.Envelope
		e.Position, e.At = position+int64(i+1), time.UnixMicro(e.At.UnixMicro())
		t.events, t.size = append(t.events, e), t.size+len(e.Meta)+rowOverhead
	}
	t.head = head
}

func (t *tail) keep(events []Envelope) {
	t.events, t.size = append(make([]Envelope, 0, 2*len(events)), events...), 0
	for i := range events {
		t.size += len(events[i].Meta) + rowOverhead
	}
}

// after returns the events past a position, if it has them all and they are at most one batch.
func (t *tail) after(position int64) ([]Envelope, Head) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if count := int(t.head.Position - position); count > 0 && count <= min(len(t.events), followBatch) {
		return slices.Clip(t.events[len(t.events)-count:]), t.head
	}
	return nil, Head{}
}

// recall is after, once the log has shown that it ends the same way. After a restore, the same positions can
// hold other events.
func (t *tail) recall(ctx context.Context, tx pgx.Tx, position int64) ([]Envelope, error) {
	events, head := t.after(position)
	if events == nil {
		return nil, nil
	}
	var same bool
	err := tx.QueryRow(ctx, "select exists (select from countersign.events where position = $1 and hash = $2)", head.Position, head.Hash).Scan(&same)
	if !same {
		return nil, err
	}
	return events, err
}
