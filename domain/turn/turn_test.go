package turn_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/turn"
)

func running() turn.Turn {
	return turn.New(event.Origin{}).Evolve(turn.Begin(turn.Started{}, time.Time{}))
}

func TestATurnHasOneEndAndNoFrameAfterIt(t *testing.T) {
	t.Parallel()
	cancelled := running().Evolve(&turn.Frame{Type: turn.TypeCancelled})
	for name, c := range map[string]struct {
		given turn.Turn
		when  []string
		// then is empty for a refusal.
		then turn.State
	}{
		"an answer":            {running(), []string{turn.TypeDelta, turn.TypeAnswered}, turn.Running},
		"completed":            {running(), []string{turn.TypeAnswered, turn.TypeCompleted}, turn.Completed},
		"failed":               {running(), []string{turn.TypeFailed}, turn.Failed},
		"cancelled":            {running(), []string{turn.TypeCancelled}, turn.Cancelled},
		"two ends at once":     {running(), []string{turn.TypeCompleted, turn.TypeFailed}, ""},
		"a second end":         {cancelled, []string{turn.TypeCompleted}, ""},
		"a frame after an end": {cancelled, []string{turn.TypeDelta}, ""},
		"no start":             {turn.New(event.Origin{}), []string{turn.TypeDelta}, ""},
	} {
		var frames []turn.Frame
		for _, kind := range c.when {
			frames = append(frames, turn.Frame{Type: kind})
		}
		events, err := c.given.Add(frames...)
		if c.then == "" {
			if !errors.Is(err, turn.ErrEnded) || len(events) > 0 {
				t.Errorf("%s: got %d events and %v", name, len(events), err)
			}
			continue
		}
		after := c.given.Evolve(events...)
		if err != nil || after.State != c.then || after.Frames.Len() != 1+len(frames) {
			t.Errorf("%s: the turn is %s with %d frames (%v)", name, after.State, after.Frames.Len(), err)
		}
		// A frame that names a state clears the turn's lease.
		if named := after.Frames.Last().State; (named == "") != (c.then == turn.Running) {
			t.Errorf("%s: the last frame names the state %q", name, named)
		}
	}
}

func TestATurnAddsUpItsTextAndCommands(t *testing.T) {
	t.Parallel()
	hold, booking, answer := uuid.New(), uuid.New(), &turn.Frame{Type: turn.TypeAnswered, Content: turn.Body{Recap: "Booked."}}
	got := running().Evolve(
		&turn.Frame{Type: turn.TypeDelta, Content: turn.Body{Text: "One."}}, &turn.Frame{Type: turn.TypeDelta, Content: turn.Body{Text: " Two."}},
		&turn.Frame{Type: turn.TypeCommandPrepared, Command: booking}, &turn.Frame{Type: turn.TypeCommandUpdated, Command: hold}, answer)
	all, presented := got.Commands()
	if got.Text() != "One. Two." || got.Answer != answer || !slices.Equal(all, []uuid.UUID{booking, hold}) || presented != booking {
		t.Errorf("got %q, the commands %v, and %v presented", got.Text(), all, presented)
	}
}
