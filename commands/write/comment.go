package write

import (
	"context"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/eventstore"
	"github.com/countersign-engine/countersign/projections"
)

// newComments caches nothing, so that a comment which is erased from the log is on no node either.
func newComments(j *journal.Journal) *journal.Repository[string] {
	return journal.NewRepository(j, journal.Kind[string]{
		Codec: command.CommentEvents, Done: func(string) bool { return true },
		Evolve: func(_ string, events ...event.Event) string { return events[0].(*command.Comment).Content.Text },
	})
}

// sealComment keeps the text in the commit that prepares its command, and returns its stream.
func (l *ledger) sealComment(ctx context.Context, u *journal.Unit, p proposal, text string) (uuid.UUID, error) {
	origin := p.Origin()
	origin.ID = uuid.Must(uuid.NewV7())
	e, err := l.comments.Begin(ctx, u, origin)
	if err == nil {
		l.comments.Append(u, e, origin, &command.Comment{Command: p.id, Content: command.Remark{Text: text}})
	}
	return origin.ID, err
}

// commentOf returns "" for a command that has none, or has it no longer.
func (l *ledger) commentOf(ctx context.Context, c command.Command) (string, error) {
	if c.Comment() == uuid.Nil || !c.State.Open() {
		return "", nil
	}
	e, err := l.comments.Follow(ctx, journal.Entry[string]{Stream: c.Comment()})
	return e.State, err
}

// view is the command as the viewer may see it, with the comment that its owner is being asked to confirm.
func (l *ledger) view(ctx context.Context, c command.Command, viewer *identity.Principal) (view contracts.Command, err error) {
	view = projections.CommandView(c, viewer)
	if c.Comment() != uuid.Nil && c.OwnedBy(viewer) {
		view.Comment, err = l.commentOf(ctx, c)
	}
	return view, err
}

// eraseSpentComment destroys a comment in the very commit that closes its command, so no crash can come between.
// One that a legal hold covers is left, as other content is, to retention and erasure.
func (l *ledger) eraseSpentComment(ctx context.Context, u *journal.Unit, c command.Command, events []event.Event) ([]event.Event, error) {
	erasure := c.SpentComment(events)
	if erasure == nil {
		return events, nil
	}
	if held, err := l.Held(ctx, u, c.Origin); err != nil || held {
		return events, err
	}
	u.Change(eventstore.Shred(erasure.Comment, 1))
	return append(events, erasure), nil
}
