package reapply

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	keeping "github.com/countersign-engine/countersign/commands/custody"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/custody"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/eventstore"
)

// codecs decode the kinds of fact that are applied again.
var codecs = map[string]event.Codec{
	command.Kind: command.Events, "access": identity.GrantEvents, "erasure": identity.GrantEvents, "legal_hold": custody.HoldEvents,
}

// keeper applies the facts of custody.
type keeper struct {
	*journal.Journal
	report *Report
	grants *journal.Repository[identity.Grants]
	holds  *journal.Repository[custody.Holds]
}

// mark tells an event from all others of its stream, whatever its version.
type mark struct {
	stream uuid.UUID
	kind   string
	micros int64
}

func markOf(e eventstore.Envelope) mark { return mark{e.Stream, e.Type, e.At.UnixMicro()} }

func newKeeper(j *journal.Journal, report *Report) keeper {
	return keeper{Journal: j, report: report, grants: access.NewGrants(j), holds: keeping.NewHolds(j)}
}

func (k keeper) applyAll(ctx context.Context, facts []lostEvent) error {
	logged, err := k.logged(ctx, facts)
	for i := 0; i < len(facts) && err == nil; i++ {
		if lost := facts[i]; !logged[markOf(lost.Envelope)] {
			logged[markOf(lost.Envelope)] = true
			err = k.Do(ctx, func(u *journal.Unit) error { return k.apply(ctx, u, lost) })
		}
	}
	return err
}

// logged marks what the log has of the facts' streams.
func (k keeper) logged(ctx context.Context, facts []lostEvent) (map[mark]bool, error) {
	var query eventstore.Query
	for _, lost := range facts {
		if !slices.Contains(query.Streams, lost.Stream) {
			query.Streams = append(query.Streams, lost.Stream)
		}
	}
	marks := map[mark]bool{}
	for e, err := range k.Store.Read(ctx, query) {
		if err != nil {
			return nil, err
		}
		marks[markOf(e.Envelope)] = true
	}
	return marks, nil
}

// apply lifts only the very revocation or hold that the fact names, and never one that was made since the restore.
func (k keeper) apply(ctx context.Context, u *journal.Unit, lost lostEvent) error {
	u.Now = lost.At
	origin := event.Origin{Tenant: lost.Tenant, Trace: lost.Trace, Subject: lost.Subject}
	grants, err := k.grants.Load(ctx, u, access.GrantsOf(k.Store, lost.Tenant))
	if err != nil {
		return err
	}
	holds, err := k.holds.Load(ctx, u, keeping.HoldsOf(k.Store, lost.Tenant))
	if err != nil {
		return err
	}
	switch e := lost.event.(type) {
	case *identity.Revoked:
		if grants.State.Revocation(e.Target) == nil {
			k.grants.Append(count(u, &k.report.Access), grants, origin, e)
		}
	case *identity.Reinstated:
		if inForce := grants.State.Revocation(e.Target); inForce != nil && inForce.ID == e.ID {
			k.grants.Append(count(u, &k.report.Access), grants, origin, e)
		}
	case *custody.Placed:
		e.Content = groundsOf(e)
		k.holds.Append(count(u, &k.report.Holds), holds, origin, e)
	case *custody.Lifted:
		if holds.State.Find(func(p *custody.Placed) bool { return p.ID == e.ID }) != nil {
			k.holds.Append(count(u, &k.report.Holds), holds, origin, e)
		}
	case *identity.Erasure:
		return k.erase(ctx, u, grants, holds.State, origin, *e)
	}
	return nil
}

// count adds one if the unit is committed.
func count(u *journal.Unit, counter *int) *journal.Unit {
	u.Then(func() { *counter++ })
	return u
}

// groundsOf stands in for the name and the reason, which no fact holds.
func groundsOf(hold *custody.Placed) custody.Grounds {
	grounds := custody.Grounds{Reason: "Placed again after a restore."}
	if hold.SubjectRef != uuid.Nil {
		grounds.Subject = "subjectRef " + hold.SubjectRef.String()
	}
	return grounds
}

// erase does not wait for what the restored log shows as open: the fact proves that all of that had ended.
func (k keeper) erase(ctx context.Context, u *journal.Unit, grants journal.Entry[identity.Grants], holds custody.Holds, origin event.Origin, e identity.Erasure) error {
	e.At = grants.State.Next(e.At)
	if e.Type == identity.TypeErased {
		if holds.Covering(e.SubjectRef) != nil {
			u.Then(func() { k.report.Refused = append(k.report.Refused, e.SubjectRef) })
			return nil
		}
		quiet, err := k.Store.Position(ctx)
		if err != nil {
			return err
		}
		count(u, &k.report.Erasures).Change(eventstore.Erase(e.SubjectRef, e.At, quiet))
	}
	k.grants.Append(u, grants, origin, &e)
	return nil
}
