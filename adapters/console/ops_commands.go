package console

import (
	"cmp"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/contracts"
)

var (
	queuePage   = newPage[queueView]("ops.html", "ops_queue.html")
	commandPage = newPage[commandView]("ops.html", "ops_command.html")

	queueWords = map[contracts.State]struct{ Name, About, None string }{
		contracts.StateUnknown: {
			"In doubt", "These writes may or may not have taken effect. None is ever sent again, and each blocks its equivalents until it is settled.",
			"No command is in doubt.",
		},
		contracts.StatePrepared:  {"To be confirmed", "These wait for their users, and expire by themselves.", "No command is waiting for its user."},
		contracts.StateConfirmed: {"Queued", "These are confirmed, and wait for a worker.", "No command is waiting for a worker."},
		contracts.StateExecuting: {"Being sent", "A worker has taken these up, and waits for the answer.", "No command is being sent."},
	}
)

type queueView struct {
	State             contracts.State
	Name, About, None string
	Counts            []contracts.StateCount
	Commands          []contracts.Command
	Pager             pager
}

func (queueView) NameOf(state contracts.State) string { return queueWords[state].Name }

func (queueView) Age(since time.Time) time.Duration {
	return max(time.Second, time.Since(since).Truncate(time.Second))
}

func (o Operations) queue(x *exchange) error {
	state := cmp.Or(contracts.State(x.Form.Get("state")), contracts.StateUnknown)
	words, queued := queueWords[state]
	if !queued {
		return contracts.InvalidArgument("state", "must be UNKNOWN, PREPARED, CONFIRMED or EXECUTING")
	}
	// Listing brings the counts up to date. Counting is what needs an operator, so its refusal comes first.
	list, unlisted := o.Writes.List(x.Context(), x.caller, state, x.listPage())
	backlog, err := o.Reports.Backlog(x.Context(), x.caller)
	if err := cmp.Or(err, unlisted); err != nil {
		return err
	}
	return queuePage.show(x, "Commands", queueView{
		State: state, Name: words.Name, About: words.About, None: words.None, Counts: backlog.Commands, Commands: list.Items, Pager: x.pager(list.NextCursor),
	})
}

type commandView struct {
	contracts.Evidence
	Asked    contracts.EvidenceRequest
	Exhibits []exhibit
	Latest   *exhibit
	// Draft is what the form held, so that nothing typed is lost.
	Draft   contracts.ResolveRequest
	Problem *contracts.Problem
}

// MayStillLand warns that the system could be at work on the write even now.
func (v commandView) MayStillLand() bool { return time.Now().Before(v.LeaseEnd) }

func commandID(x *exchange) uuid.UUID {
	id, _ := uuid.Parse(x.PathValue("id")) // What is no id gets the answer of one that does not exist.
	return id
}

func (o Operations) command(x *exchange) error { return o.showCommand(x, commandView{}) }

// actOnCommand takes the page's one form, whichever of its buttons was pressed.
func (o Operations) actOnCommand(x *exchange) error {
	form, pressed := x.PostForm, x.PostForm["do"]
	view := commandView{
		Draft: contracts.ResolveRequest{State: contracts.State(form.Get("state")), Evidence: form.Get("evidence")},
		Asked: contracts.EvidenceRequest{Content: slices.Contains(pressed, "reveal") && !slices.Contains(pressed, "hide"), Ask: slices.Contains(pressed, "ask")},
	}
	if slices.Contains(pressed, "resolve") {
		resolved, err := o.Writes.Resolve(x.Context(), x.caller, commandID(x), view.Draft)
		if err == nil {
			return x.redirect("/console/commands/" + resolved.CommandID)
		}
		if code := problem.Of(err).Code; code != contracts.CodeInvalidArgument && code != contracts.CodeCommandNotPending {
			return err
		}
		view.Problem = x.explain(err)
	}
	return o.showCommand(x, view)
}

func (o Operations) showCommand(x *exchange, view commandView) (err error) {
	if view.Evidence, err = o.Writes.Evidence(x.Context(), x.caller, commandID(x), view.Asked); err != nil {
		return err
	}
	for _, step := range view.Steps {
		view.Exhibits = append(view.Exhibits, stepExhibit(step))
	}
	if view.Answer != nil {
		view.Latest = answerExhibit(view.Answer)
	}
	return commandPage.show(x, view.Command.Tool+" · Command", view)
}
