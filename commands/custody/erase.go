package custody

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/turn"
	"github.com/countersign-engine/countersign/eventstore"
	"github.com/countersign-engine/countersign/projections"
)

const closeEvery = 100 * time.Millisecond

// errStillOpen means that waiting may let the erasure go ahead.
var errStillOpen = errors.New("the subject still has something open")

// erasure is one request to erase a subject.
type erasure struct {
	*Service
	caller  access.Caller
	subject uuid.UUID
	// open and boards are what the last look found in the way.
	open   []projections.Unfinished
	boards []uuid.UUID
}

// Erase ends a subject's tokens, closes what they have open, and destroys their key. It waits for writes that are
// running. A legal hold or a command in doubt refuses it before it has changed anything.
func (s *Service) Erase(ctx context.Context, caller access.Caller, request contracts.ErasureRequest, wait time.Duration) (none contracts.Erasure, err error) {
	e := &erasure{Service: s, caller: caller}
	err = s.operate(ctx, caller, "erase", func(u *journal.Unit, inForce holds) (err error) {
		if e.subject, err = s.subjectOf(ctx, caller, request); err == nil {
			err = e.look(ctx, inForce)
		}
		if err == nil {
			_, err = s.Gate.RecordErasure(ctx, u, caller, identity.TypeErasureBegun, e.subject)
		}
		return err
	})
	for end := time.Now().Add(wait); err == nil; time.Sleep(closeEvery) {
		if err := e.closeAll(ctx); err != nil {
			return none, err
		}
		done, err := e.complete(ctx)
		if !errors.Is(err, errStillOpen) {
			return done, err
		}
		if time.Now().After(end) {
			return none, blocked(e.open)
		}
	}
	return none, err
}

// subjectOf takes a reference only if the tenant's own events have it, since a reference does not show whose it is.
func (s *Service) subjectOf(ctx context.Context, caller access.Caller, r contracts.ErasureRequest) (uuid.UUID, error) {
	if (r.Subject == "") == (r.SubjectRef == "") {
		return uuid.Nil, contracts.InvalidArgument("subject", "give either subject or subjectRef")
	}
	if r.Subject != "" {
		return s.Gate.Ref(caller.Tenant, r.Subject), problem.Name("subject", r.Subject)
	}
	ref, err := uuid.Parse(r.SubjectRef)
	if err != nil || ref == uuid.Nil {
		return ref, contracts.InvalidArgument("subjectRef", "must be the subjectRef of an earlier erasure")
	}
	if known, err := s.Views.Knows(ctx, caller.Tenant, ref); err != nil || !known {
		return ref, cmp.Or(err, identity.ErrNotYours)
	}
	// A stream that seals its own content, such as a tenant's documents, is nobody.
	if version, err := s.Journal.Store.Version(ctx, ref); err != nil || version > 0 {
		return ref, cmp.Or(err, identity.ErrNotYours)
	}
	return ref, nil
}

// look finds what is in the way, and refuses if that is something which only an operator can move.
func (e *erasure) look(ctx context.Context, inForce holds) error {
	if hold := inForce.State.Covering(e.subject); hold != nil {
		return contracts.NewProblem(contracts.CodeLegalHold, fmt.Sprintf("the legal hold %s keeps this subject's content; lift it first", hold.ID))
	}
	boards, err := e.Views.Boards(ctx, e.caller.Tenant, e.subject)
	if err == nil {
		e.boards, err = e.Tasks.Unsettled(ctx, boards)
	}
	if err == nil {
		e.open, err = e.Views.Unfinished(ctx, e.caller.Tenant, e.subject)
	}
	if i := slices.IndexFunc(e.open, func(open projections.Unfinished) bool { return open.State == string(command.Unknown) }); err == nil && i >= 0 {
		return blocked(e.open[i:])
	}
	return err
}

func (e *erasure) closeAll(ctx context.Context) (err error) {
	for _, open := range e.open {
		switch open.State {
		case string(turn.Running):
			err = errors.Join(err, e.Turns.End(ctx, open.Stream))
		case string(command.Prepared):
			err = errors.Join(err, e.Writes.Withdraw(ctx, open.Stream, e.caller.Principal))
		}
	}
	for _, board := range e.boards {
		err = errors.Join(err, e.Tasks.Attend(ctx, projections.Deadline{Stream: board}))
	}
	return err
}

// complete commits only if nothing about the subject has joined the log since it found nothing open. It rests on the
// authority that began the erasure, which may have ended the operator's own token.
func (e *erasure) complete(ctx context.Context) (view contracts.Erasure, err error) {
	err = e.Journal.Do(ctx, func(u *journal.Unit) error {
		inForce, err := e.loadHolds(ctx, u, e.caller.Tenant)
		if err != nil {
			return err
		}
		quiet, err := e.Journal.Store.Position(ctx)
		if err == nil {
			err = e.look(ctx, inForce)
		}
		if err != nil {
			return err
		}
		if len(e.open)+len(e.boards) > 0 {
			return errStillOpen
		}
		done, err := e.Gate.RecordErasure(ctx, u, e.caller, identity.TypeErased, e.subject)
		if err == nil {
			u.Change(eventstore.Erase(e.subject, done.At, quiet))
			view = contracts.Erasure{SubjectRef: e.subject.String(), ErasedAt: done.At, TraceID: event.TraceText(e.caller.Trace)}
		}
		return err
	})
	return view, err
}

// blocked names the first command among what is open.
func blocked(open []projections.Unfinished) error {
	refusal := contracts.NewProblem(contracts.CodeErasureBlocked, "the subject still has a task or a turn under way; ask again")
	if i := slices.IndexFunc(open, func(open projections.Unfinished) bool { return open.State != string(turn.Running) }); i >= 0 {
		refusal.CommandID, refusal.State = open[i].Stream.String(), contracts.State(open[i].State)
		refusal.Detail = fmt.Sprintf("the subject's command %s is %s; ask again once it is settled", refusal.CommandID, refusal.State)
	}
	return refusal
}
