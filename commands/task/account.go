package task

import (
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/task"
	"github.com/countersign-engine/countersign/domain/wording"
	"github.com/countersign-engine/countersign/projections"
)

// Account is what the engine tells a user, in its own words. All that it says about candidates and writes comes
// from the scene, so no model can change it.
type Account struct {
	Scene
	// Offered is true once the candidates have been read out.
	Offered bool
	// spoken is for the user. recap is the same for a model, with a label where a summary or a system's
	// reason could show the token's attributes.
	spoken, recap []string
	// shown holds the commands themselves, since a later scene may no longer name them.
	shown []command.Command
}

// NewAccount returns an account that says nothing yet.
func NewAccount(scene Scene) *Account { return &Account{Scene: scene} }

// Quote adds words that are already fit for both the user and a model.
func (a *Account) Quote(text string) {
	a.spoken, a.recap = append(a.spoken, text), append(a.recap, text)
}

// Say adds a phrase.
func (a *Account) Say(phrase wording.Phrase, pairs ...string) {
	a.Quote(a.Voice().Say(phrase, pairs...))
}

// Offer reads out the active task's candidates.
func (a *Account) Offer() {
	listing := a.Snapshot.Content
	switch {
	case len(listing.Candidates) == 0:
		a.Say(wording.NothingFound)
		return
	case len(a.Snapshot.Relaxed) == 0:
		a.Say(wording.Found)
	default:
		var names []string
		for _, name := range a.Snapshot.Relaxed {
			names = append(names, a.Voice().Name(wording.CriterionName, name))
		}
		a.Say(wording.Loosened, "{criteria}", a.Voice().List(names))
	}
	for i, c := range listing.Candidates {
		a.Say(wording.Candidate, "{number}", strconv.Itoa(i+1), "{label}", c.Label)
	}
	if listing.More > 0 {
		a.Say(wording.More, "{count}", strconv.Itoa(listing.More))
	}
	a.Say(wording.WhichOne)
	a.Offered = true
}

var outcomes = map[command.State]wording.Phrase{
	command.Prepared:  wording.PleaseConfirm,
	command.Confirmed: wording.Running,
	command.Executing: wording.Running,
	command.Succeeded: wording.Succeeded,
	command.Failed:    wording.Failed,
	command.Unknown:   wording.Unknown,
	command.Rejected:  wording.Rejected,
	command.Expired:   wording.Expired,
}

// Outcome says what has come of a task's choice, and shows its commands.
func (a *Account) Outcome(t task.Task) {
	label, hold := t.Choice.Content.Candidate.Label, a.Commands.State(t.Hold)
	if final := a.Commands.State(t.Command); t.Hold != uuid.Nil && (final == command.None || final == command.Prepared) {
		a.shown = append(a.shown, a.Commands[t.Hold])
	}
	switch {
	case t.Command != uuid.Nil:
		if hold == command.Succeeded && !a.Commands[t.Hold].Undone() && a.Commands.State(t.Command) == command.Prepared {
			a.Say(wording.Held, "{label}", label)
		}
		a.Present(t)
	case t.State == task.Holding:
		a.Say(wording.Holding, "{label}", label)
	case t.Setback == task.HoldFailed:
		a.Say(wording.Unavailable, "{label}", label)
		a.spoken = append(a.spoken, a.Commands.Reason(t.Hold))
	case t.Setback == task.Setback(contracts.CodeEquivalentCommandOpen):
		a.Say(wording.AlreadyOpen)
	default:
		a.Say(wording.CannotGoAhead)
	}
}

// Present says where a task's final command stands, and shows it.
func (a *Account) Present(t task.Task) {
	a.shown = append(a.shown, a.Commands[t.Command])
	a.sayCommand(outcomes[a.Commands.State(t.Command)], t)
}

func (a *Account) sayCommand(phrase wording.Phrase, t task.Task) {
	summary := strings.TrimRight(a.Commands[t.Command].Preparation.Content.Summary, ".。")
	a.spoken = append(a.spoken, a.Voice().Say(phrase, "{summary}", summary), a.Commands.Reason(t.Command))
	a.recap = append(a.recap, a.Voice().Say(phrase, "{summary}", t.Choice.Content.Candidate.Label))
}

// Remind says where the tasks stand, without presenting anything anew. It follows a model's words, so that
// nothing the model claims is the last word.
func (a *Account) Remind() {
	nothing := wording.NothingDone
	if a.Board.Achieved {
		nothing = wording.NothingMore
	}
	for _, t := range a.Board.Tasks {
		if a.Board.IsPaused(t) && a.remindOf(t) {
			nothing = wording.NothingMore
		}
	}
	if !a.remindOf(a.Board.Active()) {
		a.Say(nothing)
	}
}

func (a *Account) remindOf(t task.Task) (said bool) {
	switch final := a.Commands.State(t.Command); {
	case final == command.Prepared:
		a.sayCommand(wording.StillPending, t)
	case !final.Void():
		a.sayCommand(outcomes[final], t)
	case t.State == task.Holding:
		a.Say(wording.Holding, "{label}", t.Choice.Content.Candidate.Label)
	default:
		return false
	}
	return true
}

// Recap is the account as a model may be told it.
func (a *Account) Recap() string { return a.Voice().Join(a.recap...) }

// Result is the account as a terminal gets it.
func (a *Account) Result() contracts.SemanticResult {
	active := a.Board.Active()
	result := contracts.SemanticResult{Text: a.Voice().Join(a.spoken...), Task: projections.TaskView(a.Board, active)}
	if a.Snapshot.Fresh(time.Now()) && active.State != task.Completed && a.knowsCandidates() {
		view := projections.SnapshotView(a.Snapshot)
		result.ResultRef, result.ResultVersion, result.Candidates, result.Relaxed = view.ResultRef, view.ResultVersion, view.Candidates, view.Relaxed
	}
	return result
}

// knowsCandidates is false for a list that was never read out, such as a failed turn's. A terminal would
// otherwise report it as seen, and a number would pick from it.
func (a *Account) knowsCandidates() bool {
	chosen := a.Board.Active().Choice
	return a.Offered || a.Conversation.State.Heard == a.Snapshot.Version || chosen != nil && chosen.Result == a.Snapshot.ID
}

// CommandViews are the commands that the account shows, in order.
func (a *Account) CommandViews() (views []contracts.Command) {
	for _, c := range a.shown {
		views = append(views, projections.CommandView(c, a.Caller.Principal))
	}
	return views
}
