package turn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/conversation"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/sabotage"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/turn"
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

// Stream is a reader's place in a turn.
type Stream struct {
	service *Service
	caller  access.Caller
	entry   entry
	// feed is set if this node runs, or ran, the turn.
	feed  *feed
	after int
}

// Events opens the caller's own turn after the frame that the cursor names. An empty cursor names none.
func (s *Service) Events(ctx context.Context, caller access.Caller, id uuid.UUID, cursor string) (*Stream, error) {
	stream := &Stream{service: s, caller: caller}
	attempt := access.Attempt{Caller: caller, Operation: "read turn", Need: conversation.ToTalk}
	err := s.Gate.Act(ctx, &attempt, func(u *journal.Unit, _ identity.Authority) (err error) {
		if stream.entry, err = s.reach(ctx, u, &attempt, id); err == nil {
			stream.after, err = parseCursor(cursor, stream.entry)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return stream, nil
}

// EventsByPass is Events for the holder of a turn's eventsUrl.
func (s *Service) EventsByPass(ctx context.Context, caller access.Caller, ticket string, id uuid.UUID, cursor string) (*Stream, error) {
	pass, err := s.Gate.Redeem(access.ToWatch, ticket)
	if err != nil || pass.Turn != id {
		return nil, cmp.Or(err, identity.ErrNotYours)
	}
	caller.Principal = pass.Principal
	return s.Events(ctx, caller, id, cursor)
}

func parseCursor(cursor string, e entry) (int, error) {
	after, err := strconv.ParseUint(cmp.Or(cursor, "0"), 10, 31)
	switch {
	case err != nil:
		return 0, contracts.InvalidArgument("Last-Event-ID", "must be the id of a frame, which is a whole number")
	case int(after) > e.Version:
		return 0, contracts.InvalidArgument("Last-Event-ID", fmt.Sprintf("is past this turn's last frame, which is %d", e.Version))
	}
	if sabotage.Off(sabotage.Cursor) {
		return e.Version, nil
	}
	return int(after), nil
}

// Exhausted reports whether the turn has ended and the reader has had all of it.
func (st *Stream) Exhausted() bool {
	return st.entry.State.State != turn.Running && st.after >= st.entry.Version
}

// Send gives each frame to send, in order, until the turn's last. It calls send with none as a heartbeat.
// If it returns sooner, as when the node stops, the reader can resume on any node.
func (st *Stream) Send(ctx context.Context, send func([]contracts.Frame) error) error {
	s, id := st.service, st.entry.Stream
	epoch := s.Journal.Store.Epoch()
	moved := s.listeners.Watch(id)
	defer s.listeners.Forget(id, moved)
	// The end of the turn's own visit ends the turn, and its readers get that last frame.
	var left chan struct{}
	if visit := st.caller.Visit; visit != st.entry.State.Start.Visit {
		left = s.listeners.Watch(visit)
		defer s.listeners.Forget(visit, left)
	}
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for sent, authorised, remote := time.Now(), time.Now(), false; ; {
		s.watch(id)
		changed := st.catchUpLocally()
		if frames := projections.Frames(st.entry.State, st.after); len(frames) > 0 || time.Since(sent) >= heartbeatAfter {
			if err := send(frames); err != nil {
				return err
			}
			st.after, sent = st.after+len(frames), time.Now()
		}
		if st.Exhausted() {
			return nil
		}
		if changed == nil && !remote {
			// Frames may have come since the stream was opened, and before the turn's node knew to announce them.
			remote = true
			s.Signals.Want(id)
			notify(moved)
		}
		select {
		case <-changed:
		case <-moved:
		case <-left:
			authorised = time.Time{}
		case <-ticker.C:
		case <-ctx.Done():
			return ctx.Err()
		case <-s.stopped:
			st.catchUpLocally()
			return send(projections.Frames(st.entry.State, st.after))
		}
		if err := st.refresh(ctx, changed == nil, &authorised); err != nil {
			return err
		}
		if !s.Journal.Store.Epoch().Continues(epoch) {
			return errRestored
		}
	}
}

// catchUpLocally returns nil unless this node is running the turn.
func (st *Stream) catchUpLocally() <-chan struct{} {
	if st.feed == nil {
		r := st.service.running(st.entry.Stream)
		if r == nil {
			return nil
		}
		st.feed = r.feed
	}
	latest, changed := st.feed.next()
	if latest.Version > st.entry.Version {
		st.entry = latest
	}
	return changed
}

func (st *Stream) refresh(ctx context.Context, remote bool, authorised *time.Time) (err error) {
	if time.Since(*authorised) >= reauthoriseEvery {
		attempt := access.Attempt{Caller: st.caller, Operation: "read turn", Need: conversation.ToTalk}
		*authorised, err = time.Now(), st.service.Gate.Act(ctx, &attempt, func(*journal.Unit, identity.Authority) error { return nil })
	}
	if err == nil && remote {
		st.entry, err = st.service.turns.Follow(ctx, st.entry)
	}
	return err
}
