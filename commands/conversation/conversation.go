// Package conversation opens conversations, and confines each to its owner.
package conversation

import (
	"context"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/conversation"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/projections"
)

// ToTalk is what a principal needs for conversations and turns.
var ToTalk = identity.Need{Scope: catalog.ScopeTurns, User: true}

// Entry is a conversation at one version.
type Entry = journal.Entry[conversation.Conversation]

// Service holds the use cases, and the streams.
type Service struct {
	*journal.Repository[conversation.Conversation]
	gate  *access.Gate
	views *projections.Views
}

// NewService returns a service with an empty cache.
func NewService(j *journal.Journal, gate *access.Gate, views *projections.Views) *Service {
	return &Service{gate: gate, views: views, Repository: journal.NewRepository(j, journal.Kind[conversation.Conversation]{
		Prefix: conversation.Kind + ".", Codec: conversation.Events, New: conversation.New, Evolve: conversation.Conversation.Evolve,
		Done: func(c conversation.Conversation) bool { return c.Opening == nil },
	})}
}

// Open starts a conversation with an agent of the caller's tenant.
func (s *Service) Open(ctx context.Context, caller access.Caller, request contracts.ConversationRequest) (view contracts.Conversation, err error) {
	attempt := access.Attempt{Caller: caller, Operation: "open conversation", Need: ToTalk}
	err = s.gate.Act(ctx, &attempt, func(u *journal.Unit, authority identity.Authority) error {
		if err := problem.Required("agent", request.Agent); err != nil {
			return err
		}
		if _, ok := authority.Catalog.Agent(caller.Tenant, request.Agent); !ok {
			return identity.ErrNotYours
		}
		origin := caller.Origin()
		origin.ID = uuid.New()
		e, err := s.Begin(ctx, u, origin)
		if err == nil {
			view = projections.ConversationView(s.Append(u, e, origin, &conversation.Opened{Agent: request.Agent, By: caller.Actor}))
		}
		return err
	})
	return view, err
}

// List returns a page of the caller's conversations, newest first.
func (s *Service) List(ctx context.Context, caller access.Caller, page contracts.Page) (list contracts.ConversationList, err error) {
	attempt := access.Attempt{Caller: caller, Operation: "list conversations", Need: ToTalk}
	err = s.gate.Act(ctx, &attempt, func(*journal.Unit, identity.Authority) error {
		ids, next, err := s.views.Conversations(ctx, caller.Owner(), page)
		if list = (contracts.ConversationList{NextCursor: next}); err != nil {
			return err
		}
		for e, err := range s.Each(ctx, ids) {
			if err != nil {
				return err
			}
			list.Items = append(list.Items, projections.ConversationView(e.State))
		}
		return nil
	})
	return list, err
}

// Reach loads the caller's own conversation.
func (s *Service) Reach(ctx context.Context, u *journal.Unit, attempt *access.Attempt, id uuid.UUID) (Entry, error) {
	e, err := s.Load(ctx, u, id)
	if err == nil && !e.State.OwnedBy(attempt.Principal) {
		return Entry{}, attempt.Deny(u, e.State.Origin)
	}
	return e, err
}

// Named returns the conversation that a request's conversationId names. Any text that is not a UUID is a
// backend's own label, which names none.
func Named(conversationID string) (uuid.UUID, bool) {
	if conversationID == "" {
		return uuid.Nil, false
	}
	id, err := uuid.Parse(conversationID)
	return id, err == nil && len(conversationID) == len(id.String())
}

// Admit refuses a conversationId that names a conversation other than the caller's own.
func (s *Service) Admit(ctx context.Context, u *journal.Unit, attempt *access.Attempt, conversationID string) (err error) {
	if id, named := Named(conversationID); named {
		_, err = s.Reach(ctx, u, attempt, id)
	}
	return err
}
