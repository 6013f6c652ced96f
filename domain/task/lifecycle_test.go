package task_test

import (
	"errors"
	"flag"
	"os"
	"reflect"
	"slices"
	"testing"

	"github.com/google/uuid"
	"pgregory.net/rapid"

	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/snapshot"
	"github.com/countersign-engine/countersign/domain/task"
)

// TestMain fixes the seed, unless -rapid.seed gives another.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "300")
	os.Exit(m.Run())
}

const withHold, withoutHold = "with hold", "without hold"

// outcomes are the states that a command can reach by itself.
var outcomes = map[command.State][]command.State{
	command.Prepared:  {command.Confirmed, command.Rejected, command.Expired},
	command.Confirmed: {command.Succeeded, command.Succeeded, command.Failed, command.Unknown},
	command.Unknown:   {command.Succeeded, command.Failed},
}

// made is a command, and why the board made it.
type made struct {
	id, hold uuid.UUID
	step     string
	choice   *task.Chosen
}

// world plays a board's user and its commands.
type world struct {
	board    task.Board
	log      []event.Event
	commands task.Commands
	made     []made
	letGo    map[uuid.UUID]bool
}

func (w *world) record(t *rapid.T, events ...event.Event) {
	for _, e := range events {
		if moved, ok := e.(*task.Moved); ok && slices.Contains([]string{task.TypeProposed, task.TypeCompleted, task.TypeReopened}, moved.Type) {
			if _, allowed := task.Lifecycle.Next(w.board.Task(moved.Task).State, moved.Type); !allowed {
				t.Fatalf("%s in state %s", moved.Type, w.board.Task(moved.Task).State)
			}
		}
		w.board, w.log = w.board.Evolve(e), append(w.log, e)
	}
}

func (w *world) set(id uuid.UUID, state command.State) {
	w.commands[id] = command.Command{State: state}
}

// advance shows the board only the commands that it names, and refuses some of its orders.
func (w *world) advance(t *rapid.T) {
	for range 100 {
		named := task.Commands{}
		for _, id := range w.board.Named() {
			named[id] = w.commands[id]
		}
		action, more := w.board.Next(named, func(c *task.Chosen) bool { return c.Task == withHold })
		if !more {
			return
		}
		w.perform(t, action)
	}
	t.Fatal("the board never runs out of things to do")
}

func (w *world) perform(t *rapid.T, action task.Action) {
	done := action.Event
	first := map[string]command.State{task.TypeHeld: command.Confirmed, task.TypeReleasing: command.Confirmed, task.TypeProposed: command.Prepared}[done.Type]
	switch {
	case done.Type == task.TypeLetGo:
		w.letGo[done.Hold] = true
	case first == "":
	case done.Type != task.TypeReleasing && rapid.IntRange(0, 9).Draw(t, "refusal") == 9:
		done.Type, done.Setback = task.TypeReopened, "FORBIDDEN"
	default:
		done.Command = uuid.UUID{1, byte(len(w.made) >> 8), byte(len(w.made))}
		m := made{id: done.Command, hold: done.Hold, step: done.Type, choice: action.Choice}
		if done.Type == task.TypeProposed {
			m.hold = w.board.Task(done.Task).Hold
			if done.Task == withHold && w.commands.State(m.hold) != command.Succeeded {
				t.Fatal("a final command was prepared without its hold")
			}
		}
		w.made = append(w.made, m)
		w.set(m.id, first)
	}
	w.record(t, &done)
}

func (w *world) search(t *rapid.T) {
	w.advance(t)
	w.record(t, w.board.Search(rapid.SampledFrom([]string{withHold, withHold, withoutHold}).Draw(t, "task"), nil, uuid.UUID{2})...)
}

func (w *world) choose(t *rapid.T) {
	w.advance(t)
	before := rapid.SampledFrom(w.board.Tasks).Draw(t, "task")
	candidate := snapshot.Candidate{ID: rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "candidate")}
	events, reject, err := w.board.Choose(&task.Chosen{Task: before.Name, Content: task.Choice{Candidate: candidate}}, w.commands)
	if final := w.commands.State(before.Command); errors.Is(err, task.ErrBusy) && !final.Running() && final != command.Unknown {
		t.Fatalf("busy with a command that is %s", final)
	}
	if reject != uuid.Nil {
		if w.commands.State(reject) != command.Prepared {
			t.Fatalf("rejects a command that is %s", w.commands.State(reject))
		}
		w.set(reject, command.Rejected)
	}
	w.record(t, events...)
	if before.State.Pursued() && before.Choice.Content.Candidate.ID == candidate.ID && !reflect.DeepEqual(before, w.board.Task(before.Name)) {
		t.Fatal("the same choice changed the task")
	}
	w.advance(t)
}

// move lets one command go on, and reports whether any could. The board may hear of it only later.
func (w *world) move(t *rapid.T) bool {
	open := slices.DeleteFunc(slices.Clone(w.made), func(m made) bool { return outcomes[w.commands.State(m.id)] == nil })
	if len(open) > 0 {
		id := rapid.SampledFrom(open).Draw(t, "command").id
		w.set(id, rapid.SampledFrom(outcomes[w.commands.State(id)]).Draw(t, "outcome"))
	}
	return len(open) > 0
}

func (w *world) check(t *rapid.T) {
	for i, m := range w.made {
		for _, later := range w.made[i+1:] {
			state := w.commands.State(m.id)
			switch {
			case m.choice == later.choice && m.step == later.step:
				t.Fatalf("one choice had %s twice", m.step)
			case m.step == task.TypeReleasing && later.hold == m.hold:
				t.Fatal("a released hold was used again")
			case m.step != task.TypeProposed || state.Void():
			case later.step == task.TypeReleasing && later.hold == m.hold:
				t.Fatalf("a hold was released while its final command is %s", state)
			case later.step == task.TypeProposed && later.choice.Task == m.choice.Task && !w.completedBetween(m.choice, later.choice):
				t.Fatalf("a second final command was made while the first is %s", state)
			}
		}
	}
}

func (w *world) completedBetween(first, second *task.Chosen) bool {
	return slices.ContainsFunc(w.log[slices.Index(w.log, event.Event(first)):slices.Index(w.log, event.Event(second))], func(e event.Event) bool {
		moved, ok := e.(*task.Moved)
		return ok && moved.Type == task.TypeCompleted && moved.Task == first.Task
	})
}

// checkAtRest needs every hold that succeeded to be either used or released.
func (w *world) checkAtRest(t *rapid.T) {
	if len(w.board.Loose) > 0 || slices.ContainsFunc(w.board.Tasks, func(t task.Task) bool { return t.State.Pursued() }) {
		t.Fatalf("the board is stuck at %+v", w.board)
	}
	for _, hold := range w.made {
		ended := slices.ContainsFunc(w.made, func(m made) bool {
			return m.hold == hold.id && (w.commands.State(m.id) == command.Succeeded || m.step == task.TypeReleasing && w.letGo[hold.id])
		})
		if hold.step == task.TypeHeld && w.commands.State(hold.id) == command.Succeeded && !ended {
			t.Fatal("a hold was neither used nor released")
		}
	}
	if replayed := task.New(event.Origin{}).Evolve(w.log...); !reflect.DeepEqual(replayed.Tasks, w.board.Tasks) {
		t.Fatalf("the log gives %+v, and the board was %+v", replayed, w.board)
	}
}

func TestNoHistoryBooksTwiceOrStrandsAHold(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		w := &world{commands: task.Commands{}, letGo: map[uuid.UUID]bool{}}
		w.search(t)
		t.Repeat(map[string]func(*rapid.T){
			"search": w.search, "choose": w.choose, "": w.check,
			"move":             func(t *rapid.T) { w.move(t) },
			"move and be seen": func(t *rapid.T) { w.move(t); w.advance(t) },
		})
		w.advance(t)
		for i := 0; i < 1000 && w.move(t); i++ {
			w.advance(t)
		}
		w.check(t)
		w.checkAtRest(t)
	})
}
