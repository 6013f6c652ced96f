package turn

import (
	"time"

	"github.com/countersign-engine/countersign/commands/task"
	"github.com/countersign-engine/countersign/domain/choice"
	domain "github.com/countersign-engine/countersign/domain/task"
	"github.com/countersign-engine/countersign/domain/wording"
)

// conclude keeps of the model's words only what cannot mislead. The candidates, and where any write stands,
// are always in the engine's own.
func (r *run) conclude(a *task.Account, found findings) {
	speakable := found.text
	if len(a.Agent.Tasks) > 0 {
		speakable = choice.Speakable(found.text, a.Snapshot.Names())
	}
	if a.Board.Searches != r.scene.Board.Searches {
		concludeSearch(a, r.scene.Board.Active(), found, speakable)
	} else {
		concludeTalk(a, found, speakable)
	}
}

func concludeSearch(a *task.Account, before domain.Task, found findings, speakable string) {
	if before.State != domain.None && a.Board.IsPaused(a.Board.Task(before.Name)) {
		a.Say(wording.Paused, "{task}", a.Voice().Name(wording.TaskName, before.Name))
	}
	if found.read {
		a.Quote(speakable)
	}
	if a.Board.Active().State.Pursued() {
		a.Remind()
	}
	a.Offer()
}

func concludeTalk(a *task.Account, found findings, speakable string) {
	switch {
	case found.lookupFailed:
		a.Say(wording.LookupFailed)
	case found.text == "":
		a.Say(wording.NotUnderstood)
	default:
		a.Quote(speakable)
	}
	state, censored := a.Board.Active().State, speakable != found.text
	if censored || state != domain.None && state != domain.Completed {
		a.Remind()
	}
	if censored && state == domain.Choosing && a.Snapshot.Fresh(time.Now()) {
		a.Offer()
	}
}
