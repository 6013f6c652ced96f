package console

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/task"
	"github.com/countersign-engine/countersign/domain/turn"
	"github.com/countersign-engine/countersign/projections"
)

const (
	commandsShown = 4
	turnsShown    = 2
)

// momentView is how things stood at a step, with what has changed since the step before.
type momentView struct {
	Task, Snapshot stateSheet
	Commands       []stateSheet
	Screen         []screenLine
}

// stateSheet is one aggregate's state.
type stateSheet struct {
	ID    uuid.UUID
	Title string
	Facts []stateFact
}

type stateFact struct {
	Name string
	sealedText
	IsState, Changed bool
	Was              string
}

// screenLine is one thing on the terminal's screen. Role is "user", "agent", "draft", "view" or "notice".
type screenLine struct {
	Role string
	sealedText
	// turn tells equal lines apart.
	turn    uuid.UUID
	Changed bool
}

func (v *traceView) Moment() momentView {
	position := v.Step().Position
	before := position - 1
	if v.Number > 1 {
		before = v.Steps[v.Number-2].Position
	}
	now, was := v.moment(v.At(position)), v.moment(v.At(before))
	now.Task.compare(was.Task)
	now.Snapshot.compare(was.Snapshot)
	for _, sheet := range now.Commands {
		var earlier stateSheet
		if i := slices.IndexFunc(was.Commands, func(other stateSheet) bool { return other.ID == sheet.ID }); i >= 0 {
			earlier = was.Commands[i]
		}
		sheet.compare(earlier)
	}
	for i, line := range now.Screen {
		now.Screen[i].Changed = !slices.Contains(was.Screen, line)
	}
	return now
}

func (v *traceView) moment(m projections.Moment) momentView {
	view := momentView{Task: v.taskSheet(m.Board), Snapshot: v.snapshotSheet(m), Screen: v.screen(m)}
	// The latest come first, and the step's own is always among them.
	commands := slices.Clone(m.Commands)
	slices.Reverse(commands)
	if i := slices.IndexFunc(commands, func(c command.Command) bool { return c.ID == v.Step().Stream }); i >= commandsShown {
		commands[0], commands[i] = commands[i], commands[0]
	}
	for _, c := range commands[:min(len(commands), commandsShown)] {
		view.Commands = append(view.Commands, v.commandSheet(c))
	}
	return view
}

func (s stateSheet) compare(was stateSheet) {
	for i := range s.Facts {
		fact, earlier := &s.Facts[i], stateFact{}
		if j := slices.IndexFunc(was.Facts, func(other stateFact) bool { return other.Name == fact.Name }); j >= 0 {
			earlier = was.Facts[j]
		}
		if fact.Changed = fact.sealedText != earlier.sealedText; fact.Changed {
			fact.Was = earlier.Text
		}
	}
}

func (s *stateSheet) add(name string, value sealedText) {
	if value != (sealedText{}) {
		s.Facts = append(s.Facts, stateFact{Name: name, sealedText: value})
	}
}

func (s *stateSheet) addPlain(name, text string) { s.add(name, sealedText{Text: clipped(text)}) }

func newSheet(id uuid.UUID, title, state string) stateSheet {
	return stateSheet{ID: id, Title: title, Facts: []stateFact{{Name: "State", sealedText: sealedText{Text: state}, IsState: true}}}
}

func (v *traceView) taskSheet(board task.Board) stateSheet {
	t := board.Active()
	if t.State == task.None {
		return stateSheet{}
	}
	sheet := newSheet(board.ID, t.Name, string(t.State))
	sheet.add("Criteria", v.sealed(outlined(t.Criteria)))
	if t.Choice != nil {
		sheet.add("Choice", v.sealed(t.Choice.Content.Candidate.Label))
	}
	sheet.addPlain("Setback", string(t.Setback))
	var paused []string
	for _, other := range board.Tasks {
		if board.IsPaused(other) {
			paused = append(paused, other.Name)
		}
	}
	sheet.addPlain("Paused", strings.Join(paused, ", "))
	return sheet
}

func (v *traceView) snapshotSheet(m projections.Moment) (sheet stateSheet) {
	s := m.Snapshot
	if s.Taken == nil {
		return sheet
	}
	sheet.addPlain("Version", fmt.Sprint(s.Version))
	sheet.addPlain("Loosened", strings.Join(s.Relaxed, ", "))
	sheet.addPlain("Expires", when(s.ExpiresAt))
	if s.Content.Criteria == nil {
		sheet.add("Candidates", v.sealed(""))
	} else if len(s.Content.Candidates) == 0 {
		sheet.addPlain("Candidates", "None")
	}
	for i, candidate := range s.Content.Candidates {
		sheet.addPlain(fmt.Sprintf("No. %d", i+1), candidate.Label)
	}
	return sheet
}

func (v *traceView) commandSheet(c command.Command) stateSheet {
	sheet := newSheet(c.ID, dotted(c.Preparation.Tool, string(c.Preparation.Risk)), string(c.State))
	sheet.add("Arguments", v.sealed(outlined(c.Preparation.Content.Arguments)))
	if c.State == command.Prepared {
		sheet.addPlain("Expires", when(c.ExpiresAt()))
	}
	if c.Confirmation != nil {
		sheet.addPlain("Confirmed", actedThrough(c.Confirmation.Channel, c.Confirmation.By))
	}
	if c.Outcome != nil {
		sheet.addPlain("Code", string(c.Outcome.Code))
		sheet.add("Answer", v.finding(c.Outcome))
	}
	if c.Undone() {
		sheet.addPlain("Undone by", c.UndoneBy.String())
	}
	return sheet
}

// screen is the last turns' frames. With no turn, it is what the owner of the latest command would be told.
func (v *traceView) screen(m projections.Moment) (lines []screenLine) {
	for _, t := range m.Turns[max(0, len(m.Turns)-turnsShown):] {
		lines = append(lines, v.turnLines(t)...)
	}
	if len(m.Turns) == 0 && len(m.Commands) > 0 {
		c := m.Commands[len(m.Commands)-1]
		view := projections.CommandView(c, c.Principal())
		lines = []screenLine{{Role: "agent", sealedText: v.sealed(view.Summary)}, {Role: "notice", sealedText: sealedText{Text: clipped(view.Message)}}}
	}
	return slices.DeleteFunc(lines, func(line screenLine) bool { return line.sealedText == sealedText{} })
}

func (v *traceView) turnLines(t turn.Turn) []screenLine {
	view := projections.TurnView(t)
	lines := []screenLine{{Role: "user", sealedText: v.sealed(t.Start.Content.Said)}}
	if t.Answer != nil {
		lines = append(lines, screenLine{Role: "agent", sealedText: v.sealed(view.Text)})
	} else if view.Text != "" {
		lines = append(lines, screenLine{Role: "draft", sealedText: v.sealed(view.Text)})
	}
	for _, f := range t.Frames.After(0) {
		var c contracts.Command
		var shown contracts.Presentation
		if f.Command != uuid.Nil && json.Unmarshal(f.Content.Data, &c) == nil {
			lines = append(lines, screenLine{Role: "notice", sealedText: v.sealed(c.Tool + ": " + c.Message)})
		} else if f.Type == turn.TypePresented && json.Unmarshal(f.Content.Data, &shown) == nil {
			lines = append(lines, screenLine{Role: "view", sealedText: v.sealed(readable(shown.View))})
		}
	}
	if view.Error != nil {
		lines = append(lines, screenLine{Role: "notice", sealedText: sealedText{Text: cmp.Or(view.Error.Message, view.Error.Code)}})
	}
	for i := range lines {
		lines[i].turn = t.ID
	}
	return lines
}
