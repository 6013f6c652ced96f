// Package turn is the aggregate of one input and the frames that answer it. Each event is one frame, so a
// frame's id is its version, and every node replays the same stream.
package turn

import (
	"errors"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/lifecycle"
)

// State is where a turn stands.
type State string

// The states. None is that of a turn that does not exist.
const (
	None      State = "NONE"
	Running   State = "RUNNING"
	Completed State = "COMPLETED"
	Failed    State = "FAILED"
	Cancelled State = "CANCELLED"
)

type transition = lifecycle.Transition[State]

// Lifecycle is every change of state. Nothing follows an end, so a turn has exactly one.
var Lifecycle = lifecycle.Declare(None,
	transition{Event: TypeStarted, From: []State{None}, To: Running},
	transition{Event: TypeCompleted, From: []State{Running}, To: Completed},
	transition{Event: TypeFailed, From: []State{Running}, To: Failed},
	transition{Event: TypeCancelled, From: []State{Running}, To: Cancelled},
)

// ErrEnded refuses a frame for a turn that is not running.
var ErrEnded = errors.New("the turn has ended")

// Turn is the state that a turn's events add up to.
type Turn struct {
	event.Origin
	State State
	Start *Started
	// Answer is the frame of the semantic result, once there is one.
	Answer *Frame
	// Frames begins with a frame that stands for Start.
	Frames event.Trail[*Frame]
}

// New returns a turn that has no events yet.
func New(origin event.Origin) Turn { return Turn{Origin: origin, State: None} }

// Evolve returns the turn after the events.
func (t Turn) Evolve(events ...event.Event) Turn {
	for _, e := range events {
		if next, ok := Lifecycle.Next(t.State, e.Name().Type); ok {
			t.State = next
		}
		switch e := e.(type) {
		case *Started:
			t.Start, t.Frames = e, t.Frames.With(&Frame{Type: TypeStarted})
		case *Frame:
			if t.Frames = t.Frames.With(e); e.Type == TypeAnswered {
				t.Answer = e
			}
		}
	}
	return t
}

// OwnedBy reports whether the turn exists and is the principal's own.
func (t Turn) OwnedBy(p *identity.Principal) bool {
	return t.State != None && identity.OwnerOf(t.Origin, t.Start.By) == p.Owner()
}

// Begin returns a turn's first event. The turn is due at the end of its lease, which its node keeps renewing.
func Begin(start Started, leaseEnd time.Time) *Started {
	start.Header = event.Header{State: string(Running), Due: leaseEnd}
	return &start
}

// Add returns the events that add frames to a running turn.
func (t Turn) Add(frames ...Frame) ([]event.Event, error) {
	events := make([]event.Event, len(frames))
	for i, frame := range frames {
		if t.State != Running {
			return nil, ErrEnded
		}
		if next, ends := Lifecycle.Next(t.State, frame.Type); ends {
			t.State, frame.State = next, string(next)
		}
		events[i] = &frame
	}
	return events, nil
}

// Text is what the model has said so far.
func (t Turn) Text() string {
	pieces := make([]string, t.Frames.Len())
	for number, frame := range t.Frames.Backward() {
		pieces[number-1] = frame.Content.Text
	}
	return strings.Join(pieces, "")
}

// Said is the input as the history may keep it. It is empty if a content check may not have passed it.
func (t Turn) Said() string {
	if t.Start.Checked && t.Answer == nil && t.Text() == "" {
		return ""
	}
	return t.Start.Content.Said
}

// Commands lists the commands that frames have named, and says which of them was put up for confirmation.
func (t Turn) Commands() (all []uuid.UUID, presented uuid.UUID) {
	for _, frame := range t.Frames.After(0) {
		if frame.Command != uuid.Nil {
			all = append(all, frame.Command)
		}
		if frame.Type == TypeCommandPrepared {
			presented = frame.Command
		}
	}
	return all, presented
}
