//go:build chaos

package chaos

import (
	"context"
	"errors"
	"time"

	"github.com/countersign-engine/countersign/contracts"
)

var errHungUp = errors.New("the reader hung up")

// talk searches, taps the one candidate, and confirms in words. It gives up at a turn that fails.
func (c *client) talk(o order) {
	conversation, err := ask(c, func(ctx context.Context, api contracts.Client) (contracts.Conversation, error) {
		return api.OpenConversation(ctx, "desk")
	})
	if err != nil {
		return
	}
	id := conversation.ConversationID
	c.told.created(id)
	found := last[contracts.SemanticResult](c.turn(id, o.Ref+"-search", contracts.TurnRequest{Text: string(o.json())}), contracts.FrameSemanticResult)
	if len(found.Candidates) == 0 {
		return
	}
	// The engine releases a hold whose booking comes to nothing.
	c.told.consent(c.user, "hold", o.Ref)
	c.told.consent(c.user, "release", o.Ref)
	tap := &contracts.Interaction{ResultRef: found.ResultRef, ResultVersion: found.ResultVersion, CandidateID: found.Candidates[0].CandidateID}
	prepared := last[contracts.Command](c.turn(id, o.Ref+"-tap", contracts.TurnRequest{Interaction: tap}), contracts.FrameCommandPrepared)
	if prepared.Digest == "" {
		return
	}
	c.told.consent(c.user, "book", o.Ref)
	said := c.turn(id, o.Ref+"-confirm", contracts.TurnRequest{Text: "confirm", Seen: &contracts.Seen{Digest: prepared.Digest}})
	if last[contracts.Command](said, contracts.FrameCommandUpdated).State == contracts.StateSucceeded {
		c.told.count("booked in words")
	}
}

func last[T any](frames []contracts.Frame, kind contracts.FrameKind) (data T) {
	for _, frame := range frames {
		if frame.Kind == kind {
			data, _ = contracts.Decode[T](frame) // What does not decode ends the errand.
		}
	}
	return data
}

// turn reads a turn to its end. It hangs up once, and after any drop resumes on another node.
func (c *client) turn(conversation, key string, request contracts.TurnRequest) (frames []contracts.Frame) {
	hangUpAfter, id := 1+c.IntN(3), ""
	_, _ = ask(c, func(ctx context.Context, api contracts.Client) (none struct{}, _ error) {
		stream := api.StartTurn(ctx, conversation, key, request)
		if id != "" {
			stream = api.Events(ctx, id, contracts.After(frames[len(frames)-1].ID))
		}
		for frame, err := range stream {
			if err != nil {
				return none, err
			}
			frames = append(frames, frame)
			id = last[contracts.TurnStarted](frames[:1], contracts.FrameTurnStarted).TurnID
			if len(frames) == hangUpAfter && !frame.Kind.Ends() {
				c.told.count("stream hung up and resumed")
				time.Sleep(100 * time.Millisecond)
				return none, errHungUp
			}
		}
		return none, nil
	})
	c.noteTurn(id, frames)
	return frames
}

func (c *client) noteTurn(id string, frames []contracts.Frame) {
	if id != "" {
		c.told.note(func() { c.told.turns[id] = transcript{c.token, frames} })
	}
	for _, frame := range frames {
		if frame.Kind == contracts.FrameCommandPrepared || frame.Kind == contracts.FrameCommandUpdated {
			command := last[contracts.Command]([]contracts.Frame{frame}, frame.Kind)
			c.told.state(command.CommandID, command.State)
		}
	}
}
