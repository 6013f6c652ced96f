package projections

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/conversation"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/snapshot"
	"github.com/countersign-engine/countersign/domain/task"
	"github.com/countersign-engine/countersign/domain/turn"
	"github.com/countersign-engine/countersign/eventstore"
)

// earlierTurns is how far back a replay's screen reaches.
const earlierTurns = 3

// readSetting adds what a trace's states are folded from, though it happened in other traces: the board, and the
// turns, snapshots and commands that were current during the trace.
func (v *Views) readSetting(ctx context.Context, r *Replay) error {
	if err := v.readCatalogs(ctx, r); err != nil {
		return err
	}
	r.boards = map[uuid.UUID]uuid.UUID{}
	for _, e := range r.events {
		if id := e.conversation(); id != uuid.Nil && r.boards[id] == uuid.Nil {
			r.boards[id] = BoardID(v.store, id)
		}
	}
	read := func(streams []uuid.UUID, content bool) ([]replayed, error) {
		return v.readUpTo(ctx, r, eventstore.Query{Streams: streams, Content: content}, r.End(), func(e *eventstore.Event) bool {
			return e.Tenant == r.Tenant && e.Trace != r.Trace
		})
	}
	order, err := read(slices.Collect(maps.Keys(r.boards)), false)
	if err != nil {
		return err
	}
	boards, err := read(slices.Collect(maps.Values(r.boards)), r.Content)
	if err != nil {
		return err
	}
	others, err := read(r.needed(order, boards), r.Content)
	r.adopt(others, boards)
	return err
}

// BoardID names the stream of a conversation's tasks.
func BoardID(store *eventstore.Store, conversation uuid.UUID) uuid.UUID {
	return store.DeriveID("board", string(conversation[:]))
}

// CatalogID names the stream of the catalog's versions.
func CatalogID(store *eventstore.Store) uuid.UUID { return store.DeriveID("catalog") }

func (v *Views) readCatalogs(ctx context.Context, r *Replay) error {
	query := eventstore.Query{Streams: []uuid.UUID{CatalogID(v.store)}}
	_, err := v.readUpTo(ctx, r, query, math.MaxInt64, func(e *eventstore.Event) bool {
		r.catalogs = append(r.catalogs, e.Position)
		return false
	})
	return err
}

// conversation is uuid.Nil unless the event names one.
func (e *replayed) conversation() uuid.UUID {
	switch decoded := e.decoded.(type) {
	case *conversation.Opened:
		return e.Stream
	case *turn.Started:
		return decoded.Conversation
	case *task.Chosen:
		return decoded.Conversation
	case *snapshot.Taken:
		return decoded.Conversation
	}
	return uuid.Nil
}

// needed lists the streams that were current when the trace began, or that came up while it lasted.
func (r *Replay) needed(order, boards []replayed) []uuid.UUID {
	began, streams := r.Positions[0], map[uuid.UUID]bool{}
	earlier := map[uuid.UUID]int{}
	for _, e := range slices.Backward(order) {
		if started, ok := e.decoded.(*conversation.TurnBegan); ok && earlier[e.Stream] < earlierTurns {
			if streams[started.Turn] = true; e.Position < began {
				earlier[e.Stream]++
			}
		}
	}
	before := newStates()
	for _, e := range slices.Concat(boards, r.events) {
		if e.Position < began {
			before.evolve(&e)
			continue
		}
		streams[named(e.decoded)] = true
	}
	for _, board := range before.boards {
		for _, t := range board.Tasks {
			streams[t.Result], streams[t.Hold], streams[t.Command] = true, true, true
		}
	}
	delete(streams, uuid.Nil)
	return slices.Collect(maps.Keys(streams))
}

// named is the snapshot or the command that an event brings up, if any.
func named(e event.Event) uuid.UUID {
	switch e := e.(type) {
	case *task.Searched:
		return e.Result
	case *task.Moved:
		return e.Command
	case *turn.Frame:
		return e.Command
	}
	return uuid.Nil
}

// adopt keeps a board's content only from traces that are opened anyway, so that a reveal reaches no further than it must.
func (r *Replay) adopt(others, boards []replayed) {
	opened := map[uuid.UUID]bool{}
	for _, e := range others {
		if e.Content != nil && !opened[e.Trace] {
			opened[e.Trace], r.Opened = true, append(r.Opened, e.Trace)
		}
	}
	for i := range boards {
		if e := &boards[i]; e.Content != nil && !opened[e.Trace] {
			e.Content = nil
			e.decode()
		}
	}
	r.events = slices.Concat(r.events, others, boards)
}
