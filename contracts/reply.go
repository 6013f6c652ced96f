package contracts

import (
	"fmt"
	"slices"
	"strings"
)

// Reply is what a turn has said so far.
type Reply struct {
	// Last is the id of the latest frame, and Ending the kind of the turn's last once that has come.
	Last   int
	Ending FrameKind
	// Draft is the deltas so far. Result replaces it once Answered is true.
	Draft    string
	Answered bool
	Result   SemanticResult
	Started  TurnStarted
	Commands []Command
	// Presentation and Ended.Usage come only in frames, so a reply that was completed by a query may lack them.
	Presentation *Presentation
	Ended        TurnEnded
}

// Add takes in the next frame. It refuses a gap or a repeat, and skips a kind that it does not know.
func (r *Reply) Add(frame Frame) (err error) {
	if frame.ID != r.Last+1 {
		return fmt.Errorf("frame %d came after frame %d", frame.ID, r.Last)
	}
	switch r.Last = frame.ID; frame.Kind {
	case FrameTurnStarted:
		r.Started, err = Decode[TurnStarted](frame)
	case FrameMessageDelta:
		var delta MessageDelta
		delta, err = Decode[MessageDelta](frame)
		r.Draft += delta.Text
	case FrameCommandPrepared, FrameCommandUpdated:
		var c Command
		c, err = Decode[Command](frame)
		r.Commands = append(r.Commands, c)
	case FrameSemanticResult:
		r.Result, err = Decode[SemanticResult](frame)
		r.Answered = err == nil
	case FramePresentation:
		r.Presentation, err = Decode[*Presentation](frame)
	default:
		if frame.Kind.Ends() {
			r.Ending = frame.Kind
			r.Ended, err = Decode[TurnEnded](frame)
		}
	}
	return err
}

var endings = map[TurnState]FrameKind{TurnCompleted: FrameTurnCompleted, TurnFailed: FrameTurnFailed, TurnCancelled: FrameTurnCancelled}

// adopt takes in a turn as a query gave it, in place of the frames that did not come.
func (r *Reply) adopt(t Turn) {
	r.Last, r.Ending, r.Commands = t.LastEventID, endings[t.State], t.Commands
	r.Started = TurnStarted{TurnID: t.TurnID, TraceID: t.TraceID}
	if r.Answered = t.SemanticResult != nil; r.Answered {
		r.Result = *t.SemanticResult
	} else {
		r.Draft, r.Result = t.Text, SemanticResult{}
	}
	if t.Error != nil {
		r.Ended.Code, r.Ended.Message = t.Error.Code, t.Error.Message
	}
}

// ReadsOut reports whether a result's text gives all of its candidates. A result names the current list even
// when it speaks of something else, so only one that reads it out counts as seen.
func ReadsOut(result SemanticResult) bool {
	unsaid := func(c Candidate) bool { return !strings.Contains(result.Text, c.Label) }
	return result.ResultVersion != 0 && !slices.ContainsFunc(result.Candidates, unsaid)
}
