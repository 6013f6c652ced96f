package task

import (
	"errors"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/event"
)

// The reasons for which a choice is refused.
var (
	ErrBusy = errors.New("the task's command is running or in doubt, so nothing else can be chosen until it is settled")
	ErrDone = errors.New("the task is complete; search again to start another")
)

// Commands gives the present state of each command that a board names.
type Commands map[uuid.UUID]command.Command

// State is command.None for an id that is not there, such as uuid.Nil.
func (c Commands) State(id uuid.UUID) command.State {
	if found, ok := c[id]; ok {
		return found.State
	}
	return command.None
}

// Result is nil unless the command has succeeded.
func (c Commands) Result(id uuid.UUID) jsontext.Value {
	if c.State(id) != command.Succeeded {
		return nil
	}
	return c[id].Outcome.Content.Result
}

// Reason is empty unless the command has failed, and its system said why in words that are fit for the user.
func (c Commands) Reason(id uuid.UUID) string {
	if c.State(id) != command.Failed {
		return ""
	}
	return c[id].Outcome.Content.Reason
}

// Named lists the commands that decisions about the board depend on.
func (b Board) Named() (ids []uuid.UUID) {
	for _, t := range b.Tasks {
		ids = append(ids, t.Hold, t.Command)
	}
	for _, l := range b.Loose {
		ids = append(ids, l.Hold, l.Release)
	}
	return slices.DeleteFunc(ids, func(id uuid.UUID) bool { return id == uuid.Nil })
}

// Search returns the events of a search whose snapshot has the board's next version.
func (b Board) Search(name string, criteria jsontext.Value, result uuid.UUID) []event.Event {
	return append(b.TurnTo(name), &Searched{Task: name, Result: result, Version: b.Searches + 1, Content: Wanted{criteria}})
}

// TurnTo returns the events by which the user leaves the active task for the named one. Pausing changes
// no command, so it extends no hold.
func (b Board) TurnTo(name string) (events []event.Event) {
	active, next := b.Active(), b.Task(name)
	if active.Name == name {
		return nil
	}
	if active.State != None && active.State != Completed {
		events = append(events, &Moved{Type: TypePaused, Task: active.Name})
	}
	if next.State != None {
		events = append(events, &Moved{Type: TypeResumed, Task: name})
	}
	return events
}

// Choose returns the events of a choice, and the prepared command that must be rejected in the same commit, if
// any. Making the same choice again changes nothing. The board must have nothing left to do: see Next.
func (b Board) Choose(chosen *Chosen, commands Commands) (events []event.Event, reject uuid.UUID, err error) {
	t := b.Task(chosen.Task)
	final := commands.State(t.Command)
	switch same := t.State != Choosing && t.Choice.Content.Candidate.ID == chosen.Content.Candidate.ID; {
	case same:
		return b.TurnTo(t.Name), uuid.Nil, nil
	case t.State == Completed:
		return nil, uuid.Nil, ErrDone
	case final.Running() || final == command.Unknown:
		return nil, uuid.Nil, ErrBusy
	case final == command.Prepared:
		reject = t.Command
	}
	return append(b.TurnTo(t.Name), chosen), reject, nil
}

// Action is the next thing that a board needs. Its event says that it has been done. For TypeHeld, TypeProposed
// and TypeReleasing, a command must be prepared in the same commit, and named in the event.
type Action struct {
	Event  Moved
	Choice *Chosen
}

// Next returns what follows from the states of the board's commands, or false if nothing does until one of them
// moves. needsHold says whether a choice begins with a hold.
func (b Board) Next(commands Commands, needsHold func(*Chosen) bool) (Action, bool) {
	releasing := false
	for _, l := range b.Loose {
		if step := l.next(commands); step != "" {
			return Action{Moved{Type: step, Task: l.Choice.Task, Hold: l.Hold}, l.Choice}, true
		}
		releasing = releasing || commands.State(l.Hold).Running() || commands.State(l.Release).Running()
	}
	for _, t := range b.Tasks {
		if t.State == Holding && t.Hold == uuid.Nil && needsHold(t.Choice) {
			// A system may allow one hold at a time, and a late release must not undo the new one.
			if releasing {
				continue
			}
			return Action{Moved{Type: TypeHeld, Task: t.Name}, t.Choice}, true
		}
		if step, setback := t.next(commands); step != "" {
			return Action{Moved{Type: step, Task: t.Name, Setback: setback}, t.Choice}, true
		}
	}
	return Action{}, false
}

// next leaves a hold in doubt on the board, to be released if it turns out to have succeeded.
func (l Loose) next(commands Commands) string {
	switch hold := commands[l.Hold]; {
	case commands.State(l.Release).Running():
		return ""
	case l.Release != uuid.Nil, hold.State.Void(), hold.Undone():
		return TypeLetGo
	case hold.State == command.Succeeded:
		return TypeReleasing
	}
	return ""
}

// next gives up nothing while the final command is prepared, running or in doubt.
func (t Task) next(commands Commands) (string, Setback) {
	hold, final := commands.State(t.Hold), commands.State(t.Command)
	switch {
	case t.State == Holding && commands[t.Hold].Undone():
		return TypeReopened, HoldGone
	case t.State == Holding && (t.Hold == uuid.Nil || hold == command.Succeeded):
		return TypeProposed, ""
	case t.State == Holding && hold.Void():
		return TypeReopened, HoldFailed
	case t.State == Confirming && final == command.Succeeded:
		return TypeCompleted, ""
	case t.State == Confirming && final.Void():
		return TypeReopened, CommandVoid
	}
	return "", ""
}
