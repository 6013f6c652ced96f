package projections

import (
	"cmp"
	"encoding/json"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
)

// stateMessages say only what the log knows, since a terminal speaks them as they are.
var stateMessages = map[command.State]string{
	command.Prepared:  "This is waiting for your confirmation.",
	command.Confirmed: "This is confirmed and about to be carried out.",
	command.Executing: "This is being carried out.",
	command.Succeeded: "This is done.",
	command.Failed:    "This was not done.",
	command.Unknown:   "It is not yet known whether this was done. It is being checked, so please do not try again.",
	command.Rejected:  "This was cancelled, and nothing was done.",
	command.Expired:   "This was not confirmed in time, and nothing was done.",
}

var codeMessages = map[command.Code]string{
	command.CodeRevoked:         "Permission was withdrawn before it was sent.",
	command.CodePolicyChanged:   "The rules for it changed before it was sent.",
	command.CodeTooLate:         "It could not be started in time.",
	command.CodeUnreachable:     "The system could not be reached.",
	command.CodeNotBuilt:        "It could not be put in the form that the system needs.",
	command.CodeRefused:         "The system refused it.",
	command.CodeCheckRefused:    "A check just before sending showed that it is no longer possible.",
	command.CodeCheckUnanswered: "The check that must come before sending got no clear answer.",
	command.CodeNotApplied:      "A check showed that it did not take effect.",
	command.CodeNoClearAnswer:   "The system gave no clear answer.",
	command.CodeLeaseEnded:      "No answer was recorded in time.",
	command.CodeRestored:        "The records were restored from a backup while it was open.",
	command.CodeContradicted:    "A late answer contradicts an earlier finding.",
}

// CommandView is a command as the viewer may see it. Only its owner gets its content.
func CommandView(c command.Command, viewer *identity.Principal) contracts.Command {
	view := contracts.Command{
		CommandID: c.ID.String(), Tool: c.Preparation.Tool, Risk: string(c.Preparation.Risk), State: contracts.State(c.State),
		CreatedAt: c.At, ExpiresAt: c.ExpiresAt(), TraceID: event.TraceText(c.Trace), Message: stateMessages[c.State], Erased: c.Erased(),
	}
	view.Undoes, view.UndoCommandID, view.Undone = idText(c.Preparation.Undoes), idText(cmp.Or(c.UndoneBy, c.Undo)), c.Undone()
	if c.State == command.Succeeded && c.Undone() {
		view.Message = "This was done, and has since been undone."
	}
	if c.State == command.Failed || c.State == command.Unknown {
		view.Error = &contracts.CommandError{Code: string(c.Outcome.Code), Message: codeMessages[c.Outcome.Code]}
	}
	if c.State == command.Failed {
		view.Message += " " + view.Error.Message
	}
	if !c.OwnedBy(viewer) {
		return view
	}
	proposal := c.Preparation.Content
	view.Arguments, view.Summary, view.ConversationID = json.RawMessage(proposal.Arguments), proposal.Summary, proposal.Conversation
	view.Digest = c.Preparation.Digest
	if c.State == command.Succeeded {
		view.Result = json.RawMessage(c.Outcome.Content.Result)
	}
	if c.State == command.Failed && c.Outcome.Content.Reason != "" {
		view.Error.Message = c.Outcome.Content.Reason
		view.Message = stateMessages[c.State] + " " + view.Error.Message
	}
	return view
}

func idText(id uuid.UUID) string {
	if id == uuid.Nil {
		return ""
	}
	return id.String()
}
