package projections

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/turn"
)

var frameKinds = map[string]contracts.FrameKind{
	turn.TypeStarted:         contracts.FrameTurnStarted,
	turn.TypeDelta:           contracts.FrameMessageDelta,
	turn.TypeAnswered:        contracts.FrameSemanticResult,
	turn.TypePresented:       contracts.FramePresentation,
	turn.TypeCommandPrepared: contracts.FrameCommandPrepared,
	turn.TypeCommandUpdated:  contracts.FrameCommandUpdated,
	turn.TypeCompleted:       contracts.FrameTurnCompleted,
	turn.TypeFailed:          contracts.FrameTurnFailed,
	turn.TypeCancelled:       contracts.FrameTurnCancelled,
}

// Frames returns a turn's frames after the one with this id. They depend on nothing but the turn's own events.
func Frames(t turn.Turn, after int) []contracts.Frame {
	stored := t.Frames.After(after)
	frames := make([]contracts.Frame, len(stored))
	for i, f := range stored {
		kind, data := frameKinds[f.Type], f.Content.Data
		switch {
		case f.Type == turn.TypeStarted:
			data = Wire(contracts.TurnStarted{TurnID: t.ID.String(), TraceID: event.TraceText(t.Trace)})
		case f.Type == turn.TypeDelta:
			data = Wire(contracts.MessageDelta{Text: f.Content.Text})
		case data == nil:
			kind, data = erasedFrame(f)
		}
		frames[i] = contracts.Frame{ID: after + i + 1, Kind: kind, Data: []byte(data)}
	}
	return frames
}

// erasedFrame keeps a frame's place, so that cursors hold. One that was nothing but content becomes an empty delta.
func erasedFrame(f *turn.Frame) (contracts.FrameKind, jsontext.Value) {
	switch {
	case f.Type == turn.TypeAnswered:
		return contracts.FrameSemanticResult, Wire(contracts.SemanticResult{})
	case f.State != "":
		return frameKinds[f.Type], Wire(contracts.TurnEnded{Usage: contracts.Usage(f.Usage), Code: string(f.Code)})
	}
	return contracts.FrameMessageDelta, Wire(contracts.MessageDelta{})
}

// TurnView is a turn as its owner sees it, but for its commands and its eventsUrl.
func TurnView(t turn.Turn) contracts.Turn {
	view := contracts.Turn{
		TurnID: t.ID.String(), ConversationID: t.Start.Conversation.String(), State: contracts.TurnState(t.State),
		LastEventID: t.Frames.Len(), TraceID: event.TraceText(t.Trace), Erased: t.Start.Content.Request == nil,
	}
	// Content that has been erased does not decode, and is left out.
	_ = json.Unmarshal(t.Start.Content.Request, &view.Input)
	if t.Answer != nil && json.Unmarshal(t.Answer.Content.Data, &view.SemanticResult) == nil {
		view.Text = view.SemanticResult.Text
	} else {
		view.Text = t.Text()
	}
	if last := t.Frames.Last(); t.State == turn.Failed {
		var ended contracts.TurnEnded
		_ = json.Unmarshal(last.Content.Data, &ended)
		view.Error = &contracts.CommandError{Code: string(last.Code), Message: ended.Message}
	}
	return view
}
