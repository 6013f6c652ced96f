// Package task is the aggregate of what a user is trying to get done in one conversation. Its tasks share one
// stream, the board, because only one of them is active. It knows nothing of presentation.
package task

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/lifecycle"
)

// State is where a task stands. Being paused is apart from it.
type State string

// The states. None is that of a task that has had no search.
const (
	None       State = "NONE"
	Choosing   State = "CHOOSING"
	Holding    State = "HOLDING"
	Confirming State = "CONFIRMING"
	Completed  State = "COMPLETED"
)

type transition = lifecycle.Transition[State]

// Lifecycle is every change of state. A search in any other state leaves the state and the choice as they are.
var Lifecycle = lifecycle.Declare(None,
	transition{Event: TypeSearched, From: []State{None, Choosing, Completed}, To: Choosing},
	transition{Event: TypeChosen, From: []State{Choosing, Holding, Confirming}, To: Holding},
	transition{Event: TypeProposed, From: []State{Holding}, To: Confirming},
	transition{Event: TypeCompleted, From: []State{Confirming}, To: Completed},
	transition{Event: TypeReopened, From: []State{Holding, Confirming}, To: Choosing},
)

// Pursued reports whether a choice is being followed up.
func (s State) Pursued() bool { return s == Holding || s == Confirming }

// Task is one task's state. After a setback it keeps the choice that failed and its commands, until the next search or choice.
type Task struct {
	Name          string
	State         State
	Criteria      jsontext.Value
	Result        uuid.UUID
	ResultVersion int
	Choice        *Chosen
	Hold, Command uuid.UUID
	Setback       Setback
}

// Loose is a hold that its task has given up, with the command that releases it once there is one.
type Loose struct {
	Choice        *Chosen
	Hold, Release uuid.UUID
}

// Board is the state that a conversation's task events add up to.
type Board struct {
	event.Origin
	// Tasks run from the one that was active longest ago to the one that is active now.
	Tasks []Task
	Loose []Loose
	// Searches counts the snapshots, which gives each its version.
	Searches int
	// Achieved is true once any task has completed, which a task forgets at its next search.
	Achieved bool
	Commands event.Trail[uuid.UUID]
}

// New returns a board that has no events yet.
func New(origin event.Origin) Board { return Board{Origin: origin} }

// Task returns the named task, in state None if it has had no search.
func (b Board) Task(name string) Task {
	if i := b.index(name); i >= 0 {
		return b.Tasks[i]
	}
	return Task{Name: name, State: None}
}

func (b Board) index(name string) int {
	return slices.IndexFunc(b.Tasks, func(t Task) bool { return t.Name == name })
}

// Active returns the task that the user last turned to, in state None if there is none.
func (b Board) Active() Task {
	if len(b.Tasks) == 0 {
		return Task{State: None}
	}
	return b.Tasks[len(b.Tasks)-1]
}

// IsPaused reports whether the user has turned from a task without completing it.
func (b Board) IsPaused(t Task) bool { return t.Name != b.Active().Name && t.State != Completed }

// LastPaused returns the task that was paused most recently, in state None if there is none.
func (b Board) LastPaused() Task {
	for _, t := range slices.Backward(b.Tasks) {
		if b.IsPaused(t) {
			return t
		}
	}
	return Task{State: None}
}

// Evolve returns the board after the events.
func (b Board) Evolve(events ...event.Event) Board {
	b.Tasks, b.Loose = slices.Clone(b.Tasks), slices.Clone(b.Loose)
	for _, e := range events {
		switch e := e.(type) {
		case *Searched:
			b.searched(e)
		case *Chosen:
			t := b.activate(e.Task)
			b.giveUp(*t)
			t.State, t.Choice, t.Hold, t.Command, t.Setback = Holding, e, uuid.Nil, uuid.Nil, ""
		case *Moved:
			b.moved(e)
		}
	}
	return b
}

func (b *Board) activate(name string) *Task {
	t := b.Task(name)
	b.Tasks = append(slices.DeleteFunc(b.Tasks, func(other Task) bool { return other.Name == name }), t)
	return &b.Tasks[len(b.Tasks)-1]
}

func (b *Board) searched(e *Searched) {
	t := b.activate(e.Task)
	if next, afresh := Lifecycle.Next(t.State, TypeSearched); afresh {
		*t = Task{Name: t.Name, State: next}
	}
	t.Criteria, t.Result, t.ResultVersion, b.Searches = e.Content.Criteria, e.Result, e.Version, e.Version
}

func (b *Board) giveUp(t Task) {
	if t.State.Pursued() && t.Hold != uuid.Nil {
		b.Loose = append(b.Loose, Loose{Choice: t.Choice, Hold: t.Hold})
	}
}

func (b *Board) moved(e *Moved) {
	if e.Command != uuid.Nil {
		b.Commands = b.Commands.With(e.Command)
	}
	t, loose := &b.Tasks[b.index(e.Task)], slices.IndexFunc(b.Loose, func(l Loose) bool { return l.Hold == e.Hold })
	switch e.Type {
	case TypeHeld:
		t.Hold = e.Command
	case TypeProposed:
		t.Command = e.Command
	case TypeCompleted:
		b.Achieved = true
	case TypeReopened:
		b.giveUp(*t)
		t.Setback = e.Setback
	case TypeReleasing:
		b.Loose[loose].Release = e.Command
	case TypeLetGo:
		b.Loose = slices.Delete(b.Loose, loose, loose+1)
	case TypeResumed:
		t = b.activate(e.Task)
	}
	if next, ok := Lifecycle.Next(t.State, e.Type); ok {
		t.State = next
	}
}

// Settled reports whether the engine has nothing left to follow up, so that it needs none of the board's content.
func (b Board) Settled() bool {
	return len(b.Loose) == 0 && !slices.ContainsFunc(b.Tasks, func(t Task) bool { return t.State.Pursued() })
}

// Remembered returns the board without the idle tasks whose content has been erased. A search begins such a task anew.
func (b Board) Remembered() Board {
	b.Tasks = slices.DeleteFunc(slices.Clone(b.Tasks), func(t Task) bool {
		return !t.State.Pursued() && (t.Criteria == nil || t.Choice != nil && t.Choice.Content.User == "")
	})
	return b
}
