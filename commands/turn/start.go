package turn

import (
	"cmp"
	"context"
	"encoding/hex"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/conversation"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/limit"
	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/commands/task"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/choice"
	"github.com/countersign-engine/countersign/domain/command"
	domain "github.com/countersign-engine/countersign/domain/conversation"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/turn"
	"github.com/countersign-engine/countersign/projections"
)

// turnsOf bounds the turns that one node runs at once for a tenant.
func turnsOf(tenant string) limit.Lane { return limit.Lane{Work: "turn", Tenant: tenant, Size: 4096} }

// opening is a request to start a turn, and what its decision found.
type opening struct {
	contracts.TurnRequest
	access.Attempt
	id, conversation    uuid.UUID
	key, cursor, digest string
	// busy is the refusal that a new turn gets, if the node has no place for one.
	busy error

	entry entry
	after int
	// run is set once the turn is known to be new, and runs only if this request starts it.
	run *run
}

// Start records an input and begins to answer it. The turn's id comes from the idempotency key, so a repeat
// joins the first request's turn, after the frame that the cursor names. The turn runs on without its caller.
func (s *Service) Start(ctx context.Context, caller access.Caller, conversationID uuid.UUID, request contracts.TurnRequest, key, cursor string) (*Stream, error) {
	o := &opening{
		TurnRequest: request, conversation: conversationID, key: key, cursor: cursor,
		Attempt: access.Attempt{Caller: caller, Operation: "start turn", Need: conversation.ToTalk},
		id:      s.Journal.Store.DeriveID("turn", caller.Tenant, caller.Client, caller.User, caller.Subject, key),
	}
	digest := s.Journal.Store.Derive("turn request", string(o.id[:]), string(conversationID[:]), string(projections.Wire(request)))
	began := time.Now()
	leave, busy := s.enlist(caller.Tenant)
	o.digest, o.busy = hex.EncodeToString(digest[:16]), busy
	err := s.Gate.Act(ctx, &o.Attempt, func(u *journal.Unit, authority identity.Authority) error { return s.joinOrOpen(ctx, u, o, authority) })
	if o.run != nil && o.run.asksModel() {
		s.Models.Observer.Admitted(o.run.models.Target(), codeOf(err), time.Since(began))
	}
	if err == nil && o.run != nil {
		o.run.launch(o.entry, leave)
	} else if busy == nil {
		leave()
	}
	if err != nil {
		return nil, err
	}
	return &Stream{service: s, caller: caller, entry: o.entry, after: o.after}, nil
}

func (s *Service) joinOrOpen(ctx context.Context, u *journal.Unit, o *opening, authority identity.Authority) error {
	o.run = nil
	scene, err := s.Tasks.Enter(ctx, u, &o.Attempt, authority, o.conversation)
	if err = cmp.Or(err, problem.Key(o.key), checkInput(o.TurnRequest)); err != nil {
		return err
	}
	origin := o.Origin()
	origin.ID = o.id
	if o.entry, err = s.turns.Begin(ctx, u, origin); err != nil {
		return err
	}
	repeat, start := o.entry.Version > 0, o.entry.State.Start
	if repeat && (start == nil || start.Request != o.digest) {
		return command.ErrKeyReused
	}
	if o.after, err = parseCursor(o.cursor, o.entry); err != nil || repeat {
		return err
	}
	if o.busy != nil {
		return o.busy
	}
	return s.open(ctx, u, o, scene)
}

func checkInput(r contracts.TurnRequest) error {
	switch blank := strings.TrimSpace(r.Text) == ""; {
	case len(r.Text) > contracts.MaxTextBytes:
		return contracts.NewProblem(contracts.CodeTooLarge, "text: must be at most 64 KiB")
	case blank && r.Interaction == nil:
		return contracts.InvalidArgument("text", "is empty; give text or an interaction")
	case r.Text != "" && r.Interaction != nil:
		return contracts.InvalidArgument("interaction", "cannot go with text; give one of them")
	case r.Seen != nil:
		return problem.Name("seen.digest", r.Seen.Digest)
	}
	return nil
}

func (s *Service) open(ctx context.Context, u *journal.Unit, o *opening, scene task.Scene) (err error) {
	if scene.Agent == nil {
		return task.ErrNoAgent
	}
	if scene.Conversation, err = s.makeWay(ctx, u, scene.Conversation); err != nil {
		return err
	}
	said, language := o.Text, scene.Voice().Language
	if o.Interaction != nil {
		chosen, err := s.Tasks.Resolve(ctx, u, &o.Attempt, scene, *o.Interaction)
		if err != nil {
			return err
		}
		said = chosen.Content.Candidate.Label
	} else if shown, ok := choice.LanguageOf(o.Text); ok {
		language = shown
	}
	if err := s.screen(scene, o.id).Input(u, o.Text); err != nil {
		return err
	}
	if err := s.admit(ctx, u, o, scene); err != nil {
		return err
	}
	origin := o.Origin()
	o.entry = s.turns.Extend(u, o.entry, origin, turn.Begin(turn.Started{
		Conversation: o.conversation, Agent: scene.Agent.Name, CatalogVersion: scene.Authority.CatalogVersion, Request: o.digest, Visit: o.Visit, By: o.Actor,
		Checked: o.run.checked, Content: turn.Input{Person: o.Person, Said: said, Request: projections.Wire(o.TurnRequest)},
	}, u.Now.Add(lease)))
	o.run.scene.Conversation = s.Conversations.Extend(u, scene.Conversation, origin, &domain.TurnBegan{Turn: o.id, Language: language})
	return nil
}

// admit reserves nothing for what code answers, so a user can choose and confirm even when the budget is spent.
func (s *Service) admit(ctx context.Context, u *journal.Unit, o *opening, scene task.Scene) error {
	models, err := s.Models.Route(o.Caller, scene.Authority.Catalog, scene.Agent, o.id)
	if err != nil {
		return err
	}
	if o.run = s.newRun(o.TurnRequest, scene, models); !o.run.asksModel() {
		return nil
	}
	if o.run.first, err = o.run.request(o.id); err != nil {
		return err
	}
	return models.Admit(ctx, u, o.run.first)
}

func codeOf(err error) string {
	if err == nil {
		return ""
	}
	return string(problem.Of(err).Code)
}

// makeWay refuses while another turn is running, unless that one has answered and only waits for its presentation.
func (s *Service) makeWay(ctx context.Context, u *journal.Unit, c conversation.Entry) (conversation.Entry, error) {
	if c.State.Running == uuid.Nil {
		return c, nil
	}
	running, err := s.turns.Load(ctx, u, c.State.Running)
	if err != nil {
		return c, err
	}
	if running.State.Answer == nil || running.State.State != turn.Running {
		refusal := contracts.NewProblem(contracts.CodeTurnInProgress, "another turn of this conversation is running; follow it or cancel it")
		refusal.TurnID = running.Stream.String()
		return c, refusal
	}
	if _, err := s.cutShort(ctx, u, running, turn.TypeCompleted, ""); err != nil {
		return c, err
	}
	return s.Conversations.Load(ctx, u, c.Stream)
}
