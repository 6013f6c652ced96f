package command

import (
	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
)

// Flow is the clear part of what a flow action adds to its Preparation.
type Flow struct {
	SourceKey      string `json:"sourceKey"`
	ServiceAccount string `json:"serviceAccount"`
	Delegated      bool   `json:"delegated"`
	// Comment is the stream that holds the user's comment, if there is one.
	Comment uuid.UUID `json:"commentId,omitzero"`
}

// Action is what the Claim of a flow action repeats, since the workflow engine's own history may name only the
// service account.
type Action struct {
	*Flow
	RequestID uuid.UUID      `json:"requestId"`
	By        identity.Actor `json:"by"`
}

func (p *Preparation) action() *Action {
	if p.Flow == nil {
		return nil
	}
	return &Action{Flow: p.Flow, RequestID: p.RequestID, By: p.By}
}

// CommentEvents decodes a comment's stream.
var CommentEvents = event.NewCodec(&Comment{})

// Comment holds the words that go with a flow action. It has a stream of its own, so that they can be erased alone.
type Comment struct {
	Command uuid.UUID `json:"commandId"`
	Content Remark    `json:"-"`
}

// Remark is the content of a Comment.
type Remark struct {
	Text string `json:"comment"`
}

// Name implements event.Event.
func (*Comment) Name() event.Name { return event.Name{Type: "comment.sealed", Schema: 1} }

// Sealed implements event.Sealer.
func (e *Comment) Sealed() any { return &e.Content }

// CommentErasure records that a command's comment has been destroyed.
type CommentErasure struct {
	Comment uuid.UUID `json:"commentId"`
}

// Name implements event.Event.
func (*CommentErasure) Name() event.Name { return event.Name{Type: TypeCommentErased, Schema: 1} }

// Comment returns the stream of the command's comment, or uuid.Nil.
func (c Command) Comment() uuid.UUID {
	if c.Preparation == nil || c.Preparation.Flow == nil {
		return uuid.Nil
	}
	return c.Preparation.Flow.Comment
}

// SpentComment returns the erasure that must go with the events, or nil. A command that is no longer open is never
// sent again, so not even a doubt needs its comment.
func (c Command) SpentComment(events []event.Event) *CommentErasure {
	if c.Comment() == uuid.Nil || !c.State.Open() || c.Evolve(events...).State.Open() {
		return nil
	}
	return &CommentErasure{Comment: c.Comment()}
}
