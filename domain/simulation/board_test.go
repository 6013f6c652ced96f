package simulation

import (
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/snapshot"
	"github.com/countersign-engine/countersign/domain/task"
)

func (n *node) attendBoard() {
	taken := n.board.due
	n.do(func(u *unit) {
		u.advance()
		u.then(func() {
			if n.board.due.Equal(taken) {
				n.board.due = time.Time{}
			}
		})
	}, nil)
}

func (n *node) choose(name string, slot uint32) {
	chosen := &task.Chosen{Task: name, Content: task.Choice{Candidate: snapshot.Candidate{ID: strconv.Itoa(int(slot))}}}
	n.do(func(u *unit) {
		board, commands := u.advance()
		if state := board.Task(name).State; state == task.None || state == task.Completed {
			u.append(u.board, board.Search(name, []byte("{}"), uuid.Nil)...)
		}
		events, reject, err := load[task.Board](u, u.board).Choose(chosen, commands)
		if err != nil {
			return
		}
		if reject != uuid.Nil {
			u.decide(u.stream(reject), command.Reject{By: user})
		}
		u.append(u.board, events...)
		u.advance()
	}, nil)
}

// advance stands in for that of commands/task.
func (u *unit) advance() (task.Board, task.Commands) {
	for {
		board, commands := load[task.Board](u, u.board), task.Commands{}
		for _, id := range board.Named() {
			c, _ := u.decide(u.stream(id))
			if c.State == command.Unknown && u.planted == boardIgnoresDoubt {
				c.State = command.Failed
			}
			commands[id] = c
		}
		action, more := board.Next(commands, func(*task.Chosen) bool { return true })
		if !more {
			return board, commands
		}
		u.append(u.board, new(u.perform(board, action)))
	}
}

func (u *unit) perform(board task.Board, action task.Action) task.Moved {
	done := action.Event
	slot, _ := strconv.Atoi(action.Choice.Content.Candidate.ID)
	switch done.Type {
	case task.TypeHeld, task.TypeProposed:
		s := u.newCommand(order{tool: "hold", thing: uint32(slot), board: board.ID})
		if done.Type == task.TypeProposed {
			s.tool, s.hold = "book", board.Task(done.Task).Hold
		}
		if done.Command = s.id; !u.prepare(s) {
			return task.Moved{Type: task.TypeReopened, Task: done.Task, Setback: "REFUSED"}
		}
	case task.TypeReleasing:
		hold := u.stream(done.Hold)
		release := u.undo(hold, u.newUndo(hold))
		if release == nil {
			return task.Moved{Type: task.TypeLetGo, Task: done.Task, Hold: done.Hold, Setback: "REFUSED"}
		}
		done.Command = release.id
	}
	return done
}
