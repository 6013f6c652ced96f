package console

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/audit"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/conversation"
	"github.com/countersign-engine/countersign/domain/task"
	"github.com/countersign-engine/countersign/domain/turn"
	"github.com/countersign-engine/countersign/domain/usage"
	"github.com/countersign-engine/countersign/projections"
)

// stepTitles are by type. Any other type is spelled out.
var stepTitles = map[string]string{
	conversation.TypeOpened: "Conversation opened", turn.TypeStarted: "User's input", usage.TypeCalled: "Model called",
	"result.taken": "Snapshot taken", turn.TypeAnswered: "Answer given", turn.TypePresented: "View shown",
	task.TypeSearched: "Search recorded", task.TypeChosen: "Candidate chosen", task.TypeHeld: "Hold asked for",
	task.TypeProposed: "Put to the user", command.TypePrepared: "Command made", command.TypeConfirmed: "Consent given",
	command.TypeRejected: "Turned down", command.TypeExpired: "Time ran out", command.TypeClaimed: "Claimed for sending",
	command.TypeSucceeded: "Done", command.TypeFailed: "Not done", command.TypeDoubted: "Outcome unknown", command.TypeChecked: "Checked first",
	command.TypeDisputed: "Contradicted by a late answer", command.TypeAnsweredLate: "Answered late",
	"security.denied": "Access denied", audit.TypeRevealed: "Content revealed",
}

func stepTitle(eventType string) string {
	if title, ok := stepTitles[eventType]; ok || eventType == "" {
		return title
	}
	return strings.ToUpper(eventType[:1]) + strings.NewReplacer(".", " ", "_", " ").Replace(eventType[1:])
}

// A step's lane is by its type, or else by its kind. Records of security have none.
var (
	laneNames   = []string{"Input", "Model", "Tools", "Presentation", "Confirmation", "Execution"}
	lanesByType = map[string]string{
		task.TypeChosen: "Input", task.TypePaused: "Input", task.TypeResumed: "Input", task.TypeSearched: "Tools", "result.taken": "Tools",
		task.TypeHeld: "Confirmation", task.TypeProposed: "Confirmation", command.TypeReleased: "Execution",
	}
	lanesByKind = map[contracts.StepKind]string{
		contracts.KindInput: "Input", contracts.KindModel: "Model", contracts.KindTool: "Tools", contracts.KindResult: "Presentation",
		contracts.KindPresentation: "Presentation", contracts.KindCommand: "Confirmation", contracts.KindConfirmation: "Confirmation",
		contracts.KindExecution: "Execution", contracts.KindTask: "Execution",
	}
)

// stepLine is a step as the list and the waterfall show it.
type stepLine struct {
	*projections.ReplayStep
	Number int
	Lane   string
	// Tool is also known for a command's later steps.
	Tool string
	// Offset counts from the start of the trace.
	Offset time.Duration
	// A call lasts until its step, and a command's wait from its step to the next state.
	From, To time.Time
	// Open means that the wait has not ended.
	Open bool
	// X is where the waterfall has it, in percent.
	X float64
}

func stepLines(r *projections.Replay) []stepLine {
	lines := make([]stepLine, len(r.Steps))
	tools, waiting := map[uuid.UUID]string{}, map[uuid.UUID]*stepLine{}
	for i := range lines {
		s, line := &r.Steps[i], &lines[i]
		*line = stepLine{
			ReplayStep: s, Number: i + 1, Lane: cmp.Or(lanesByType[s.Type], lanesByKind[s.Kind]), Tool: cmp.Or(s.Tool, tools[s.Stream]),
			Offset: max(0, s.At.Sub(r.Steps[0].At)), From: s.At.Add(-s.Took()), To: s.At,
		}
		if s.CommandID == "" || s.State == "" {
			continue
		}
		tools[s.Stream] = line.Tool
		if before := waiting[s.Stream]; before != nil {
			line.From, before.To, before.Open = s.At, latest(before.From, s.At), false
			delete(waiting, s.Stream)
		}
		if state := command.State(s.State); state == command.Prepared || state == command.Unknown || state.Running() {
			line.From, line.Open, waiting[s.Stream] = s.At, true, line
		}
	}
	return lines
}

// latest allows for nodes whose clocks differ.
func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

func (l *stepLine) Title() string { return stepTitle(l.Type) }

func (l *stepLine) Lasted() time.Duration { return l.To.Sub(l.From) }

// Badge is the state that the step leads to, where that says more than its title.
func (l *stepLine) Badge() string {
	switch {
	case l.CommandID != "" && l.State != "":
		return l.State
	case l.Type == turn.TypeCancelled:
		return string(turn.Cancelled)
	case l.Operation != "" && l.Code != "":
		return "REFUSED"
	case l.Code != "" && l.CommandID == "" && l.Kind != contracts.KindTask, l.Verdict != "" && l.Verdict != "succeeded":
		return string(command.Failed)
	}
	return ""
}

// About names what the step concerns.
func (l *stepLine) About() string {
	words := []string{cmp.Or(l.Tool, l.Model, l.Task, l.Agent, l.Operation), l.Code}
	if l.Type == audit.TypeRevealed {
		words = append(words, l.By.Client)
	}
	if l.Kind == contracts.KindModel {
		words = append(words, spendOf(l).String())
	}
	if l.Reported {
		words = append(words, "as its client reports")
	}
	return dotted(words...)
}

func dotted(words ...string) string {
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " · ")
}

func counted(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return fmt.Sprintf("%d %s", n, thing)
}
