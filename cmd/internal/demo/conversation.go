package demo

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/countersign-engine/countersign/cmd/internal/display"
	"github.com/countersign-engine/countersign/contracts"
)

// insistences are for a model that asks back, or whose search leaves no second candidate.
var insistences = []string{
	"Respiratory medicine, with any doctor, on any day. Please search now.",
	"Please list all the free appointments in the respiratory department.",
}

// converse goes by the frames' data alone, so any model's wording will do. It returns the first turn's trace id.
func (s *show) converse(ctx context.Context) (traceID string, err error) {
	opened, err := s.patient.OpenConversation(ctx, "registration")
	if err != nil {
		return "", err
	}
	s.conversation = opened.ConversationID
	first, err := s.turn(ctx, "I'd like to see a chief physician in respiratory medicine tomorrow.", true)
	if err == nil {
		err = s.insistOnOptions(ctx)
	}
	if err == nil {
		_, err = s.turn(ctx, "What does the second one treat?", false)
	}
	if err == nil {
		err = s.insistOnOptions(ctx)
	}
	if err == nil {
		err = s.bring(ctx, "The second one, please.", contracts.StatePrepared)
	}
	if err == nil {
		err = s.bring(ctx, "Confirm.", contracts.StateSucceeded)
	}
	return first.Started.TraceID, err
}

func (s *show) insistOnOptions(ctx context.Context) error {
	for i := 0; len(s.offer.Candidates) < 2; i++ {
		if i == len(insistences) {
			return errors.New("the model did not find two appointments; check that it can call tools")
		}
		if _, err := s.turn(ctx, insistences[i], false); err != nil {
			return err
		}
	}
	return nil
}

// bring says words that must bring the booking to a state.
func (s *show) bring(ctx context.Context, words string, want contracts.State) error {
	reply, err := s.turn(ctx, words, false)
	if err != nil {
		return err
	}
	for _, c := range reply.Commands {
		if c.Tool == "book" && c.State == want {
			s.seen.Digest = c.Digest
			return nil
		}
	}
	return fmt.Errorf("the booking is not %s after %q", want, words)
}

// turn prints an exchange. If it is to drop, it hangs up as soon as the answer has begun, and then resumes.
func (s *show) turn(ctx context.Context, words string, drop bool) (reply contracts.Reply, err error) {
	display.Speech(s.out, "  patient  ", words)
	key, request := rand.Text(), contracts.TurnRequest{Text: words, Seen: new(s.seen)}
	err = s.listen(ctx, key, request, &reply, drop)
	if err == nil && reply.Ending == "" {
		s.say("           [The connection is dropped after frame %d, at %q. The same key resumes the turn there.]", reply.Last, reply.Draft)
		err = s.listen(ctx, key, request, &reply, false)
	}
	if err != nil {
		return reply, err
	}
	if reply.Ending != contracts.FrameTurnCompleted {
		return reply, fmt.Errorf("the turn ended with %s; check --model-url, --model and the key", reply.Ended.Code)
	}
	display.Speech(s.out, "  agent    ", display.Answer(reply.Result))
	for _, c := range reply.Commands {
		s.say("           [%s %s %s]", c.Risk, c.Tool, c.State)
	}
	if contracts.ReadsOut(reply.Result) {
		s.offer, s.seen.ResultVersion = reply.Result, reply.Result.ResultVersion
	}
	return reply, nil
}

func (s *show) listen(ctx context.Context, key string, request contracts.TurnRequest, reply *contracts.Reply, drop bool) error {
	for frame, err := range s.patient.StartTurn(ctx, s.conversation, key, request, contracts.After(reply.Last)) {
		if err == nil {
			err = reply.Add(frame)
		}
		if err != nil || drop && frame.Kind != contracts.FrameTurnStarted {
			return err
		}
	}
	return nil
}
