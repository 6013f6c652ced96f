package turn

import (
	"context"
	"errors"
	"time"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/conversation"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/eventstore"
	"github.com/countersign-engine/countersign/projections"
)

const (
	// tick is how often a reader shows its interest, and polls for what a lost signal would have announced.
	tick = 500 * time.Millisecond
	// heartbeatAfter is well below any proxy's idle timeout.
	heartbeatAfter = time.Second
	// reauthoriseEvery bounds how long a stream outlives its reader's access.
	reauthoriseEvery = 10 * time.Second
)

// errRestored closes a stream whose turn the log may no longer have, and which would then never end.
var errRestored = errors.New("the database has been restored")

// relay follows a turn for one reader: from the run's feed if this node has it, and otherwise from the log.
type relay struct {
	*Stream
	send  func([]contracts.Frame) error
	epoch *eventstore.Epoch
	// feed is set if this node runs, or ran, the turn. changed is nil unless it is running it now.
	feed    *feed
	changed <-chan struct{}
	// moved tells of frames on another node, and left that the reader's visit may have ended.
	moved, left chan struct{}
	ticks       <-chan time.Time

	sent, authorised time.Time
	// wanted is set once other nodes have been asked to announce the turn's frames.
	wanted bool
}

// Send gives each frame to send, in order, until the turn's last. It calls send with none as a heartbeat.
// If it returns sooner, as when the node stops, the reader can resume on any node.
func (st *Stream) Send(ctx context.Context, send func([]contracts.Frame) error) error {
	listeners, now := &st.service.listeners, time.Now()
	s := relay{Stream: st, send: send, epoch: st.service.Journal.Store.Epoch(), ticks: time.Tick(tick), sent: now, authorised: now}
	s.moved = listeners.Watch(st.entry.Stream)
	defer listeners.Forget(st.entry.Stream, s.moved)
	// The end of the turn's own visit ends the turn, and its readers get that last frame.
	if visit := st.caller.Visit; visit != st.entry.State.Start.Visit {
		s.left = listeners.Watch(visit)
		defer listeners.Forget(visit, s.left)
	}
	return s.run(ctx)
}

func (s *relay) run(ctx context.Context) error {
	for {
		s.service.watch(s.entry.Stream)
		if err := s.flush(); err != nil || s.Exhausted() {
			return err
		}
		s.wantIfRemote()
		select {
		case <-s.changed:
		case <-s.moved:
		case <-s.ticks:
		case <-s.left:
			s.authorised = time.Time{}
		case <-ctx.Done():
			return ctx.Err()
		case <-s.service.stopped:
			return s.flush()
		}
		if err := s.refresh(ctx); err != nil {
			return err
		}
	}
}

// flush sends the frames that this node knows of, or else a heartbeat if one is due.
func (s *relay) flush() error {
	s.catchUpLocally()
	frames := projections.Frames(s.entry.State, s.after)
	if len(frames) == 0 && time.Since(s.sent) < heartbeatAfter {
		return nil
	}
	err := s.send(frames)
	s.after, s.sent = s.after+len(frames), time.Now()
	return err
}

func (s *relay) catchUpLocally() {
	if s.feed == nil {
		r := s.service.running(s.entry.Stream)
		if r == nil {
			return
		}
		s.feed = r.feed
	}
	var latest entry
	if latest, s.changed = s.feed.next(); latest.Version > s.entry.Version {
		s.entry = latest
	}
}

func (s *relay) remote() bool { return s.changed == nil }

// wantIfRemote also looks once more, since frames may have come before the turn's node knew to announce them.
func (s *relay) wantIfRemote() {
	if s.remote() && !s.wanted {
		s.wanted = true
		s.service.Signals.Want(s.entry.Stream)
		notify(s.moved)
	}
}

// refresh checks that the stream may go on, and reads what another node has added.
func (s *relay) refresh(ctx context.Context) (err error) {
	if time.Since(s.authorised) >= reauthoriseEvery {
		attempt := access.Attempt{Caller: s.caller, Operation: "read turn", Need: conversation.ToTalk}
		s.authorised, err = time.Now(), s.service.Gate.Allow(ctx, attempt, nil)
	}
	if err == nil && s.remote() {
		s.entry, err = s.service.turns.Follow(ctx, s.entry)
	}
	if err == nil && !s.service.Journal.Store.Epoch().Continues(s.epoch) {
		return errRestored
	}
	return err
}
