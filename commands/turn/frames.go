package turn

import (
	"context"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/task"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/conversation"
	"github.com/countersign-engine/countersign/domain/model"
	"github.com/countersign-engine/countersign/domain/turn"
	"github.com/countersign-engine/countersign/domain/wording"
	"github.com/countersign-engine/countersign/projections"
)

// add appends frames to a running turn. With its last, the turn joins its conversation's history in the same commit.
func (s *Service) add(ctx context.Context, u *journal.Unit, e entry, frames ...turn.Frame) (entry, error) {
	events, err := e.State.Add(frames...)
	if err != nil {
		return e, err
	}
	e = s.turns.Extend(u, e, e.State.Origin, events...)
	t := e.State
	if t.State == turn.Running {
		return e, nil
	}
	ended := &conversation.TurnEnded{Turn: t.ID, Content: conversation.Exchange{Said: t.Said(), Answer: t.Text()}}
	if _, ended.Presented = t.Commands(); t.Answer != nil {
		ended.Content.Answer, ended.Offered = t.Answer.Content.Recap, t.Answer.Offered
	}
	ended.Answered = ended.Content.Answer != ""
	c, err := s.Conversations.Load(ctx, u, t.Start.Conversation)
	if err == nil {
		s.Conversations.Append(u, c, t.Origin, ended)
	}
	return e, err
}

func lastFrame(ending string, code turn.Code, usage model.Usage, voice wording.Voice) turn.Frame {
	data := contracts.TurnEnded{Usage: contracts.Usage(usage), Code: string(code)}
	if ending == turn.TypeFailed {
		data.Message = voice.Say(wording.Sorry)
	}
	return turn.Frame{Type: ending, Code: code, Usage: usage, Content: turn.Body{Data: projections.Wire(data)}}
}

// answerFrames shows the account's commands, and then says it.
func answerFrames(a *task.Account, usage model.Usage) (frames []turn.Frame) {
	for _, view := range a.CommandViews() {
		frame := turn.Frame{Type: turn.TypeCommandUpdated, Command: uuid.MustParse(view.CommandID), Content: turn.Body{Data: projections.Wire(view)}}
		if view.State == contracts.StatePrepared {
			frame.Type = turn.TypeCommandPrepared
		}
		frames = append(frames, frame)
	}
	answer := turn.Frame{Type: turn.TypeAnswered, Usage: usage, Content: turn.Body{Data: projections.Wire(a.Result()), Recap: a.Recap()}}
	if a.Offered {
		answer.Offered = a.Snapshot.Version
	}
	return append(frames, answer)
}
