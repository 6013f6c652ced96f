package contracts

import (
	"context"
	"errors"
	"iter"
)

// maxResumes is how many attempts in a row may bring no frame before queries stand in for the stream.
const maxResumes = 2

var errExhausted = errors.New("the stream ended before its turn")

// Say sends one input, and returns the reply once its turn has ended. It calls show, if that is not nil, each
// time the reply grows. With an error, the reply is what came before it.
func (s *Session) Say(ctx context.Context, conversationID string, request TurnRequest, show func(Reply), options ...Option) (Reply, error) {
	key := keyIn(options)
	f := follower{attempts: attempts{session: s, key: key}, show: show, start: func(c Client) iter.Seq2[Frame, error] {
		return c.StartTurn(ctx, conversationID, key, request, options...)
	}}
	err := f.run(ctx)
	return f.reply, err
}

// Follow is Say for a turn that has been started already. It begins at the first frame.
func (s *Session) Follow(ctx context.Context, turnID string, show func(Reply)) (Reply, error) {
	f := follower{attempts: attempts{session: s}, show: show, reply: Reply{Started: TurnStarted{TurnID: turnID}}}
	err := f.run(ctx)
	return f.reply, err
}

// Recover picks a conversation up after a restart. It follows a turn that is still running, and then returns
// all that there is to show.
func (s *Session) Recover(ctx context.Context, conversationID string, show func(Reply)) (Conversation, error) {
	for {
		now, err := Retry(ctx, s, func(c Client) (Conversation, error) { return c.Conversation(ctx, conversationID) })
		if err != nil || now.LatestTurn == nil || now.LatestTurn.State != TurnRunning {
			return now, err
		}
		if _, err := s.Follow(ctx, now.LatestTurn.TurnID, show); err != nil {
			return now, err
		}
	}
}

// follower brings one reply to its end.
type follower struct {
	attempts
	reply Reply
	show  func(Reply)
	// start is nil if the turn's id was known from the beginning.
	start func(Client) iter.Seq2[Frame, error]
}

func (f *follower) run(ctx context.Context) error {
	for f.reply.Ending == "" {
		_, err := Once(ctx, f.session, func(c Client) (noBody, error) { return noBody{}, f.read(f.open(ctx, c)) })
		if err != nil && f.reply.Started.TurnID != "" && (f.failures >= maxResumes || !passing(err)) {
			err = f.query(ctx)
		}
		if err != nil {
			if err := f.wait(ctx, err); err != nil {
				return err
			}
		}
	}
	return nil
}

// open sends the input only until the turn is known, so that not even a restored database gets it twice.
func (f *follower) open(ctx context.Context, c Client) iter.Seq2[Frame, error] {
	if f.reply.Started.TurnID == "" && f.start != nil {
		return f.start(c)
	}
	return c.Events(ctx, f.reply.Started.TurnID, After(f.reply.Last))
}

func (f *follower) read(frames iter.Seq2[Frame, error]) error {
	for frame, err := range frames {
		if err == nil {
			err = f.reply.Add(frame)
		}
		if err != nil {
			return err
		}
		f.grew()
	}
	if f.reply.Ending == "" {
		return errExhausted
	}
	return nil
}

// query asks for the turn as it stands. If that is still running, the stream gets another chance.
func (f *follower) query(ctx context.Context) error {
	turn, err := Once(ctx, f.session, func(c Client) (Turn, error) { return c.Turn(ctx, f.reply.Started.TurnID) })
	if err != nil {
		return err
	}
	f.reply.adopt(turn)
	if f.grew(); turn.State == TurnRunning {
		return pause(ctx, pollEvery)
	}
	return nil
}

func (f *follower) grew() {
	if f.progress(); f.show != nil {
		f.show(f.reply)
	}
}
