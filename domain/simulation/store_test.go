package simulation

import (
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/task"
	"github.com/countersign-engine/countersign/domain/turn"
	"github.com/countersign-engine/countersign/domain/usage"
)

// A stream keeps its aggregate at every version, so that a stale cache is only a number.
type stream struct {
	id     uuid.UUID
	kind   string
	states []any
	evolve func(any, []event.Event) any
	// due is the stream's row in the table of deadlines.
	due time.Time
	facts
}

func (s *stream) number() uint32 { return binary.BigEndian.Uint32(s.id[:]) }
func (s *stream) String() string { return fmt.Sprintf("%s#%d", s.kind, s.number()) }
func (s *stream) version() int   { return len(s.states) - 1 }

func latest[T any](s *stream) T { return s.states[s.version()].(T) }

// store stands in for the event log: expected versions, exclusion keys and one counter, all in one commit.
type store struct {
	streams       []*stream
	commands      []*stream
	grants, board *stream
	spent         int
}

func (w *world) openStore() {
	w.grants = open(w, "grants", func(event.Origin) identity.Grants { return identity.Grants{} }, identity.Grants.Evolve)
	w.board = open(w, task.Kind, task.New, task.Board.Evolve)
}

func open[T any](w *world, kind string, blank func(event.Origin) T, evolve func(T, ...event.Event) T) *stream {
	s := &stream{kind: kind, evolve: func(state any, events []event.Event) any { return evolve(state.(T), events...) }}
	w.streams = append(w.streams, s)
	binary.BigEndian.PutUint32(s.id[:], uint32(len(w.streams)))
	s.states = append(make([]any, 0, 8), blank(event.Origin{ID: s.id, Tenant: user.Tenant, Subject: user.SubjectRef}))
	return s
}

func (w *world) stream(id uuid.UUID) *stream { return w.streams[binary.BigEndian.Uint32(id[:])-1] }

func (w *world) held(key uuid.UUID) bool {
	return slices.ContainsFunc(w.commands, func(s *stream) bool {
		c := latest[command.Command](s)
		return c.Excludes() && slices.Contains(c.Preparation.Exclusions, key)
	})
}

// A unit stands in for journal.Unit.
type unit struct {
	*node
	at      time.Time
	reads   []reading
	writes  []writing
	free    []uuid.UUID
	charge  int
	effects []func()
	// refused says that the attempt before this one found a key held, or the counter at its limit.
	refused bool
}

type reading struct {
	*stream
	expected int
	state    any
}

type writing struct {
	*stream
	events []event.Event
}

func (u *unit) read(s *stream) *reading {
	if i := slices.IndexFunc(u.reads, func(r reading) bool { return r.stream == s }); i >= 0 {
		return &u.reads[i]
	}
	version, cached := u.cache[s]
	if !cached {
		version = s.version()
		u.cache[s] = version
	}
	u.reads = append(u.reads, reading{s, version, s.states[version]})
	return &u.reads[len(u.reads)-1]
}

func load[T any](u *unit, s *stream) T { return u.read(s).state.(T) }

func (u *unit) append(s *stream, events ...event.Event) {
	if r := u.read(s); len(events) > 0 {
		r.state, u.writes = s.evolve(r.state, events), append(u.writes, writing{s, events})
	}
}

func (u *unit) then(effect func()) { u.effects = append(u.effects, effect) }

// do stands in for journal.Do. If it calls unanswered, the commit may have happened, or may yet.
func (n *node) do(decide func(*unit), unanswered func()) { n.try(decide, unanswered, false) }

func (n *node) try(decide func(*unit), unanswered func(), refused bool) {
	u := &unit{node: n, at: n.clock(), refused: refused}
	decide(u)
	var stale, barred bool
	answer := n.resume(func() {
		for _, r := range u.reads {
			n.cache[r.stream] = r.version()
		}
		if stale || barred {
			n.try(decide, unanswered, barred)
			return
		}
		for _, effect := range u.effects {
			effect()
		}
	})
	if n.troubled() {
		n.say(n.name, "gets no answer from the log")
		if answer = func() {}; unanswered != nil {
			n.after(n.latency(), n.resume(unanswered))
		}
		if n.chance(50) {
			return
		}
	}
	n.after(n.latency(), func() {
		if stale = u.stale(); !stale {
			if barred = u.barred(); !barred {
				u.commit()
			}
		}
		n.after(n.latency(), answer)
	})
}

var unversioned = map[flaw]string{commandsUnversioned: command.Kind, grantsUnversioned: "grants", turnsUnversioned: turn.Kind, attemptsUnversioned: usage.Kind}

func (u *unit) stale() bool {
	for _, r := range u.reads {
		if r.expected != r.version() && r.kind != unversioned[u.planted] {
			u.say(u.name, "read %v at version %d, which has moved", r.stream, r.expected)
			return true
		}
	}
	return false
}

func (u *unit) barred() bool {
	return u.planted != noExclusions && slices.ContainsFunc(u.free, u.held) || u.planted != noLimit && u.charge > 0 && u.spent+u.charge > budget
}

func (u *unit) commit() {
	u.spent += u.charge
	for _, w := range u.writes {
		if w.kind == command.Kind && w.version() == 0 {
			u.commands = append(u.commands, w.stream)
		}
		for i, e := range w.events {
			u.observe(w.stream, e)
			w.states = append(w.states, w.evolve(w.states[w.version()], w.events[i:i+1]))
			u.schedule(w.stream, e)
		}
	}
}

// schedule keeps the deadlines from the events' headers alone, as the views do.
func (u *unit) schedule(s *stream, e event.Event) {
	if frame, ok := e.(*turn.Frame); ok && frame.State != "" {
		s.due = time.Time{}
	}
	headed, ok := e.(interface{ Head() *event.Header })
	if !ok {
		return
	}
	if headed.Head().State != "" {
		s.due = headed.Head().Due
	}
	if s.board != uuid.Nil && !command.State(headed.Head().State).Open() {
		u.board.due = u.at
	}
}
