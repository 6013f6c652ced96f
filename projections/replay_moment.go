package projections

import (
	"cmp"
	"slices"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/snapshot"
	"github.com/countersign-engine/countersign/domain/task"
	"github.com/countersign-engine/countersign/domain/turn"
)

// Moment is how things stood at a position, as the aggregates themselves add it up.
type Moment struct {
	Board task.Board
	// Snapshot is the active task's.
	Snapshot snapshot.Snapshot
	// Commands are the trace's own and the active task's, oldest first.
	Commands []command.Command
	// Turns are the conversation's latest, oldest first.
	Turns []turn.Turn
}

type states struct {
	versions  map[uuid.UUID]int
	boards    map[uuid.UUID]task.Board
	snapshots map[uuid.UUID]snapshot.Snapshot
	commands  map[uuid.UUID]command.Command
	turns     map[uuid.UUID]turn.Turn
	// begun has the streams in the order of their first events.
	begun []uuid.UUID
}

func newStates() *states {
	return &states{
		versions: map[uuid.UUID]int{}, boards: map[uuid.UUID]task.Board{}, snapshots: map[uuid.UUID]snapshot.Snapshot{},
		commands: map[uuid.UUID]command.Command{}, turns: map[uuid.UUID]turn.Turn{},
	}
}

// evolve stops a stream at its first gap, since an aggregate can only be folded from its start.
func (s *states) evolve(e *replayed) {
	if e.decoded == nil || e.Version != s.versions[e.Stream]+1 {
		return
	}
	if s.versions[e.Stream] = e.Version; e.Version == 1 {
		s.begun = append(s.begun, e.Stream)
	}
	switch kindOf(e.Type) {
	case task.Kind:
		advance(s.boards, e, task.New, task.Board.Evolve)
	case snapshot.Kind:
		advance(s.snapshots, e, snapshot.New, snapshot.Snapshot.Evolve)
	case command.Kind:
		advance(s.commands, e, command.New, command.Command.Evolve)
	case turn.Kind:
		advance(s.turns, e, turn.New, turn.Turn.Evolve)
	}
}

func advance[T any](all map[uuid.UUID]T, e *replayed, blank func(event.Origin) T, evolve func(T, ...event.Event) T) {
	state, begun := all[e.Stream]
	if !begun {
		state = blank(event.Origin{ID: e.Stream, Tenant: e.Tenant, Trace: e.Trace, Subject: e.Subject, At: e.At})
	}
	all[e.Stream] = evolve(state, e.decoded)
}

// At folds every event up to and including a position.
func (r *Replay) At(position int64) Moment {
	s := newStates()
	for i := range r.events {
		if r.events[i].Position > position {
			break
		}
		s.evolve(&r.events[i])
	}
	conversation := r.conversationAt(position)
	m := Moment{Board: s.boards[r.boards[conversation]]}
	active := m.Board.Active()
	m.Snapshot = s.snapshots[active.Result]
	for _, id := range s.begun {
		if c, ok := s.commands[id]; ok && (c.Trace == r.Trace || id == active.Hold || id == active.Command) {
			m.Commands = append(m.Commands, c)
		}
		if t, ok := s.turns[id]; ok && t.Start.Conversation == conversation {
			m.Turns = append(m.Turns, t)
		}
	}
	return m
}

// conversationAt is the one that the trace last named, or before any the first. A client can give many the same trace id.
func (r *Replay) conversationAt(position int64) (id uuid.UUID) {
	for i := range r.events {
		if e := &r.events[i]; e.Position > position && id != uuid.Nil {
			break
		} else if e.Trace == r.Trace {
			id = cmp.Or(e.conversation(), id)
		}
	}
	return id
}

// Main is the command that a trace is known by: of those that it prepared or told the user of, one in doubt, or
// else one that was not done, or else the latest.
func (m Moment) Main(trace uuid.UUID) (main command.Command, found bool) {
	var told []uuid.UUID
	for _, t := range m.Turns {
		if named, _ := t.Commands(); t.Trace == trace {
			told = append(told, named...)
		}
	}
	for _, c := range m.Commands {
		if (c.Trace == trace || slices.Contains(told, c.ID)) && (!found || concern(c) >= concern(main)) {
			main, found = c, true
		}
	}
	return main, found
}

func concern(c command.Command) int {
	switch c.State {
	case command.Unknown:
		return 2
	case command.Succeeded:
		return 0
	default:
		return 1
	}
}
