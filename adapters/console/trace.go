package console

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/trace"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/projections"
)

// stepsAtOnce keeps the page small however long the trace is. The waterfall and the scrubber span all of it.
const stepsAtOnce = 100

var tracePage = newPage[*traceView]("trace.html", "trace_step.html", "traces.html")

// traceView is a replay at one of its steps. Numbers count from 1.
type traceView struct {
	*projections.Replay
	trace.Standing
	Number int
	// Ticket is empty unless content is shown, and Lapsed means that the address had one that no longer holds.
	Ticket string
	Lapsed bool
	Lines  []stepLine
	Lanes  []lane
	Story  story
	Others []traceLine
}

func tracePath(id uuid.UUID) string { return "/console/traces/" + event.TraceText(id) }

// showTrace takes the id of a trace, a command, a turn or a conversation.
func (c *Console) showTrace(x *exchange) error {
	id := pastedID(x.PathValue("id"))
	found, err := c.Traces.Find(x.Context(), x.caller, id)
	switch {
	case err != nil:
		return err
	case len(found) == 0:
		return showMissing(x)
	case len(found) > 1:
		return searchPage.show(x, "Traces", searchView{Traces: traceLines(found), OfID: true})
	}
	view, err := c.replay(x, event.ParseTrace(found[0].TraceID), id)
	if err != nil && codeOf(err) == contracts.CodeForbidden {
		return showMissing(x) // Its events are none of them steps.
	} else if err != nil {
		return err
	}
	if view.Standing, err = c.Traces.Standing(x.Context(), view.Replay); err != nil {
		return err
	}
	view.Story = view.story()
	view.listOthers(found[0])
	return tracePage.show(x, "Trace "+short(view.ID()), view)
}

// showStep answers the scrubber with the parts of the page that depend on the step.
func (c *Console) showStep(x *exchange) error {
	view, err := c.replay(x, pastedID(x.PathValue("id")), uuid.Nil)
	if err != nil {
		return err
	}
	if view.Lapsed {
		x.status = http.StatusGone
	}
	return tracePage.showPart(x, "step", frame[*traceView]{Page: view, x: x})
}

// replay is at the step that was asked for, or else at the last of the stream, or else at the last of all.
func (c *Console) replay(x *exchange, id, stream uuid.UUID) (*traceView, error) {
	replay, err := c.Traces.Replay(x.Context(), x.caller, id, x.Form.Get("reveal"))
	if err != nil {
		return nil, err
	}
	view := &traceView{Replay: replay, Number: replay.Last + 1, Lapsed: x.Form.Get("reveal") != "" && !replay.Content}
	if replay.Content {
		view.Ticket = x.Form.Get("reveal")
	}
	for i := range replay.Steps {
		if replay.Steps[i].Stream == stream {
			view.Number = i + 1
		}
	}
	if asked, err := strconv.Atoi(x.Form.Get("step")); err == nil {
		view.Number = min(max(asked, 1), len(replay.Steps))
	}
	view.Lines = stepLines(replay)
	view.Lanes = drawLanes(view.Lines)
	return view, nil
}

func (c *Console) revealTrace(x *exchange) error {
	id := pastedID(x.PathValue("id"))
	ticket, err := c.Traces.Reveal(x.Context(), x.caller, id)
	if err != nil {
		return err
	}
	return x.redirect(tracePath(id) + "?" + url.Values{"reveal": {ticket}, "step": {x.Form.Get("step")}}.Encode())
}

func (v *traceView) listOthers(own contracts.TraceSummary) {
	if len(v.Related) > 0 {
		v.Others = append(traceLines(v.Related), traceLine{TraceSummary: own, Current: true})
		slices.SortStableFunc(v.Others, func(a, b traceLine) int { return a.At.Compare(b.At) })
	}
}

func (v *traceView) ID() string { return event.TraceText(v.Trace) }

func (v *traceView) Path() string { return tracePath(v.Trace) }

// Link is the address of a step.
func (v *traceView) Link(number int) string {
	link := v.Path() + "?step=" + strconv.Itoa(number)
	if v.Ticket != "" {
		link += "&reveal=" + v.Ticket
	}
	return link
}

func (v *traceView) Step() *stepLine { return &v.Lines[v.Number-1] }

// stepWindow is the stretch of the list that holds the step. Earlier and Later are 0 at its ends.
type stepWindow struct {
	Lines          []stepLine
	Earlier, Later int
}

func (v *traceView) Window() stepWindow {
	start := (v.Number - 1) / stepsAtOnce * stepsAtOnce
	end := min(start+stepsAtOnce, len(v.Lines))
	window := stepWindow{Lines: v.Lines[start:end], Earlier: start}
	if end < len(v.Lines) {
		window.Later = end + 1
	}
	return window
}

// Catalogs names the version in force, and any that replaced it while the trace lasted.
func (v *traceView) Catalogs() string {
	first, last := v.CatalogVersion(v.Steps[0].Position), v.CatalogVersion(v.End())
	if first == last {
		return strconv.Itoa(first)
	}
	return strconv.Itoa(first) + " to " + strconv.Itoa(last)
}

// Origin is the first agent, client and device that any step names.
func (v *traceView) Origin() (origin struct{ Agent, Client, Device string }) {
	for i := range v.Steps[:v.Last+1] {
		s := &v.Steps[i]
		origin.Agent, origin.Client, origin.Device = cmp.Or(origin.Agent, s.Agent), cmp.Or(origin.Client, s.By.Client), cmp.Or(origin.Device, s.By.Device)
	}
	return origin
}
