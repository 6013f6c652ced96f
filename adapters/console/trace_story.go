package console

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/toolcall"
	"github.com/countersign-engine/countersign/domain/turn"
	"github.com/countersign-engine/countersign/domain/usage"
	"github.com/countersign-engine/countersign/projections"
)

// story is what an analyst came for, as it stood at the end of the trace.
type story struct {
	Title, State                string
	Said                        sealedText
	Model, Saw, Consent, System storyPart
}

// storyPart has only a Note if the trace has no such thing.
type storyPart struct {
	sealedText
	Note   string
	IsData bool
}

var channelWords = map[string]string{
	"words": "in words", "http": "over the API", "mcp": "over MCP", "console": "in the console",
	"task": "by another choice", "visit": "as the visit ended", "erasure": "by an erasure",
}

func (v *traceView) story() story {
	m := v.At(v.End())
	s := story{
		Title: v.Lines[0].Title(), State: v.Lines[v.Last].Badge(), Model: v.modelPart(m), System: v.readPart(),
		Saw: storyPart{Note: "Nothing was shown in this trace."}, Consent: storyPart{Note: "Nothing needed confirming."},
	}
	answered := false
	for _, t := range m.Turns {
		if t.Trace == v.Trace {
			answered = t.Answer != nil
			s.Title, s.State, s.Said, s.Saw = "A turn with "+t.Start.Agent, string(t.State), v.sealed(t.Start.Content.Said), v.answerPart(t)
		}
	}
	if c, found := m.Main(v.Trace); found {
		s.Title, s.State, s.Consent, s.System = c.Preparation.Tool, string(c.State), v.consentPart(c), v.outcomePart(c)
		if c.Trace != v.Trace {
			s.Title += ", as it stood when this trace ended"
		}
		if !answered {
			s.Saw = storyPart{sealedText: v.sealed(c.Preparation.Content.Summary), Note: "The summary that the client was given to show."}
		}
	}
	return s
}

func (v *traceView) answerPart(t turn.Turn) storyPart {
	view := projections.TurnView(t)
	switch {
	case t.Answer != nil:
		return storyPart{sealedText: v.sealed(view.Text), Note: "The turn's answer."}
	case view.Error != nil:
		return storyPart{sealedText: v.sealed(view.Error.Message), Note: "The turn failed with " + view.Error.Code + "."}
	}
	return storyPart{Note: "The turn has given no answer."}
}

// modelPart falls back on an earlier turn, since code and not the model follows up a choice.
func (v *traceView) modelPart(m projections.Moment) storyPart {
	var (
		spend       modelSpend
		name, words string
	)
	for i := range v.Lines {
		if called, ok := v.Lines[i].Event.(*usage.Called); ok {
			spend.add(&v.Lines[i])
			name, words = called.Model, cmp.Or(called.Content.Answer, toolsAskedFor(called), words)
		}
	}
	if spend.Calls > 0 {
		return storyPart{sealedText: v.sealed(words), Note: dotted(name, counted(spend.Calls, "call"), spend.String())}
	}
	for _, t := range slices.Backward(m.Turns) {
		if t.At.Before(v.Steps[0].At) && t.Frames.Last().Usage.OutputTokens > 0 {
			return storyPart{sealedText: v.sealed(t.Text()), Note: "In an earlier turn. No model was asked in this trace."}
		}
	}
	return storyPart{Note: "No model was asked in this trace."}
}

func toolsAskedFor(called *usage.Called) string {
	var calls []string
	for _, call := range called.Content.Calls {
		calls = append(calls, call.Name+" "+call.Arguments)
	}
	return strings.Join(calls, "\n")
}

func (v *traceView) consentPart(c command.Command) storyPart {
	if e := c.Confirmation; e != nil {
		return storyPart{sealedText: v.sealed(quoting(e.Content.User, e.Content.Words)), Note: "Confirmed " + actedThrough(e.Channel, e.By) + "."}
	}
	for i := range v.Steps {
		if e, ok := v.Steps[i].Event.(*command.Rejection); ok && v.Steps[i].Stream == c.ID {
			return storyPart{sealedText: v.sealed(quoting(e.Content.User, e.Content.Reason)), Note: "Nobody. Rejected " + actedThrough(e.Channel, e.By) + "."}
		}
	}
	switch c.State {
	case command.Prepared:
		return storyPart{Note: "Nobody yet. It waits until " + when(c.ExpiresAt()) + "."}
	case command.Expired:
		return storyPart{Note: "Nobody. It expired at " + when(c.ExpiresAt()) + "."}
	default:
		return storyPart{Note: "Nobody."}
	}
}

func quoting(who, words string) string {
	if words == "" {
		return who
	}
	return who + ": “" + words + "”"
}

func actedThrough(channel string, by identity.Actor) string {
	text := cmp.Or(channelWords[channel], "by "+channel) + ", through " + by.Client
	if by.Device != "" {
		text += " at " + by.Device
	}
	return text
}

var findersOf = map[command.Source]string{
	command.ByCheck: "From the check before sending", command.ByStatus: "From a status call",
	command.ByOperator: "From an operator", command.ByEngine: "Decided by the engine",
}

func (v *traceView) outcomePart(c command.Command) storyPart {
	switch {
	case c.Outcome != nil:
		return storyPart{
			sealedText: v.finding(c.Outcome), IsData: c.Outcome.Content.Result != nil,
			Note: dotted(findersOf[c.Outcome.Source], string(c.Outcome.Code), callWords(c.Outcome.Exchange)),
		}
	case c.Claim != nil:
		return storyPart{Note: "It has not answered yet."}
	}
	return storyPart{Note: "Nothing was sent."}
}

func (v *traceView) finding(e *command.Outcome) sealedText {
	if e.Exchange.Delivery != toolcall.Answered && e.Source != command.ByOperator {
		return sealedText{Text: clipped(cmp.Or(e.Content.Reason, e.Content.Answer))}
	}
	return v.sealed(cmp.Or(outlined(e.Content.Result), e.Content.Reason, e.Content.Evidence, e.Content.Answer))
}

func (v *traceView) readPart() storyPart {
	for i := range slices.Backward(v.Steps) {
		if e, ok := v.Steps[i].Event.(*toolcall.Called); ok {
			return storyPart{sealedText: v.sealed(cmp.Or(outlined(e.Content.Result), e.Content.Answer)), IsData: true, Note: dotted(e.Tool, callWords(e.Exchange))}
		}
	}
	return storyPart{Note: "No tool was called."}
}

func callWords(call toolcall.Exchange) string {
	if call.Delivery == "" {
		return ""
	}
	words := []string{strings.ReplaceAll(string(call.Cause), "_", " "), "", fmt.Sprintf("%d ms", call.DurationMs)}
	if call.Status != 0 {
		words[1] = fmt.Sprint("HTTP ", call.Status)
	}
	return dotted(words...)
}
