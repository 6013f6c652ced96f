package chat

import (
	"fmt"
	"slices"
	"strings"

	"github.com/countersign-engine/countersign/contracts"
)

// Reply is what a turn's frames have said so far.
type Reply struct {
	// Last is the id of the latest frame, and Ending the kind of the turn's last once that has come.
	Last   int
	Ending contracts.FrameKind
	// Draft is the deltas so far, which Result replaces.
	Draft    string
	Started  contracts.TurnStarted
	Commands []contracts.Command
	Result   contracts.SemanticResult
	Ended    contracts.TurnEnded
}

// Add takes in the next frame. It refuses a gap or a repeat, and skips a kind that it does not know.
func (r *Reply) Add(frame contracts.Frame) (err error) {
	if frame.ID != r.Last+1 {
		return fmt.Errorf("frame %d came after frame %d", frame.ID, r.Last)
	}
	switch r.Last = frame.ID; frame.Kind {
	case contracts.FrameTurnStarted:
		r.Started, err = contracts.Decode[contracts.TurnStarted](frame)
	case contracts.FrameMessageDelta:
		var delta contracts.MessageDelta
		delta, err = contracts.Decode[contracts.MessageDelta](frame)
		r.Draft += delta.Text
	case contracts.FrameCommandPrepared, contracts.FrameCommandUpdated:
		var c contracts.Command
		c, err = contracts.Decode[contracts.Command](frame)
		r.Commands = append(r.Commands, c)
	case contracts.FrameSemanticResult:
		r.Result, err = contracts.Decode[contracts.SemanticResult](frame)
	default:
		if frame.Kind.Ends() {
			r.Ending = frame.Kind
			r.Ended, err = contracts.Decode[contracts.TurnEnded](frame)
		}
	}
	return err
}

// ReadsOut reports whether a result's text gives all of its candidates. A result names the current list even
// when it speaks of something else.
func ReadsOut(result contracts.SemanticResult) bool {
	unsaid := func(c contracts.Candidate) bool { return !strings.Contains(result.Text, c.Label) }
	return result.ResultVersion != 0 && !slices.ContainsFunc(result.Candidates, unsaid)
}
