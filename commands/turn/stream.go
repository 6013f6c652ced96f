package turn

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/conversation"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/sabotage"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/turn"
)

// Stream is a reader's place in a turn.
type Stream struct {
	service *Service
	caller  access.Caller
	entry   entry
	after   int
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
