package e2e

import (
	"crypto/md5"
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/eventstore"
	"github.com/countersign-engine/countersign/projections"
)

// planQuery has a name that begins with that of the method which it calls.
type planQuery struct {
	name string
	run  func() error
}

// The ballast's long stream, and a trace in the middle of it.
var ballastStream, ballastTrace = uuid.UUID(md5.Sum([]byte("ballast"))), uuid.UUID(md5.Sum([]byte("1500")))

func (r *planRig) queries() []planQuery {
	return slices.Concat(r.listQueries(), r.viewQueries(), r.storeQueries())
}

func (r *planRig) owner() identity.Owner {
	patient := r.store.DeriveID("person", "mercy", "patient-1")
	return identity.Owner{Tenant: "mercy", Client: "kiosk", UserRef: patient, SubjectRef: patient}
}

func (r *planRig) listQueries() (queries []planQuery) {
	ctx, v, owner, page := r.t.Context(), r.views, r.owner(), contracts.Page{Limit: 10}
	deep := contracts.Page{Limit: 10, Cursor: projections.Mark{At: time.Now()}.Cursor()}
	for name, filter := range map[string]projections.TraceFilter{
		"all": {}, "by subject": {Subject: owner.SubjectRef}, "by device": {Device: "kiosk-1"}, "by tool": {Tool: "book"}, "by agent": {Agent: "talker"},
		"in doubt": {State: "UNKNOWN"}, "succeeded": {State: "SUCCEEDED"}, "completed": {State: "COMPLETED"}, "expired": {State: "EXPIRED"},
		"by tool and state": {Tool: "book", State: "SUCCEEDED"}, "by time": {From: time.Now().Add(-time.Hour), To: time.Now()},
	} {
		filter.Tenant = "mercy"
		queries = append(queries, planQuery{"Traces " + name, func() error {
			return errors.Join(errorOf(v.Traces(ctx, filter, page)), errorOf(v.Traces(ctx, filter, deep)))
		}})
	}
	for _, state := range []contracts.State{"", contracts.StateSucceeded, contracts.StateExpired, contracts.StateUnknown} {
		for name, whole := range map[string]bool{"of a user ": false, "of a tenant ": true} {
			queries = append(queries, planQuery{"Commands " + name + string(state), func() error {
				_, _, err := v.Commands(ctx, projections.CommandFilter{Owner: owner, WholeTenant: whole, State: state}, page)
				return err
			}})
		}
	}
	for _, eventType := range []string{"", "security.denied", "security.ballast"} {
		queries = append(queries, planQuery{"SecurityEvents " + eventType, func() error { return errorOf(v.SecurityEvents(ctx, "mercy", eventType, page)) }})
	}
	return append(queries, planQuery{"Conversations", func() error {
		_, _, err := v.Conversations(ctx, owner, page)
		return err
	}})
}

func (r *planRig) viewQueries() (queries []planQuery) {
	ctx, v, subject, now := r.t.Context(), r.views, r.owner().SubjectRef, time.Now()
	command, turn, today := uuid.MustParse(r.booked.CommandID), uuid.MustParse(r.turn.TurnID), now.Format(time.DateOnly)
	for name, trace := range map[string]uuid.UUID{"of a turn": event.ParseTrace(r.turn.TraceID), "in a long stream": ballastTrace} {
		replay := &projections.Replay{}
		queries = append(queries,
			planQuery{"Trace " + name, func() error {
				return errorOf(v.Trace(ctx, projections.TraceQuery{Tenant: "mercy", Trace: trace, Content: true}))
			}},
			planQuery{"Replay " + name, func() (err error) {
				replay, err = v.Replay(ctx, projections.ReplayQuery{Tenant: "mercy", Trace: trace, Content: true})
				return err
			}},
			planQuery{"Related " + name, func() error { return errorOf(v.Related(ctx, replay)) }})
	}
	return append(queries, []planQuery{
		{"Find a command", func() error { return errorOf(v.Find(ctx, "mercy", command)) }},
		{"Find a long stream", func() error { return errorOf(v.Find(ctx, "mercy", ballastStream)) }},
		{"StepsOf", func() error { return errorOf(v.StepsOf(ctx, command, true)) }},
		{"OpenCommands", func() error { return errorOf(v.OpenCommands(ctx, 1<<40)) }},
		{"PreparedBy", func() error {
			return errorOf(v.PreparedBy(ctx, "mercy", identity.Actor{Client: "kiosk", Device: "ballast"}))
		}},
		{"RunningBy", func() error {
			return errorOf(v.RunningBy(ctx, "mercy", identity.Actor{Client: "kiosk", Device: "ballast"}))
		}},
		{"Unfinished", func() error { return errorOf(v.Unfinished(ctx, "mercy", subject, ballastStream)) }},
		{"Boards", func() error { return errorOf(v.Boards(ctx, "mercy", subject)) }},
		{"Knows", func() error { return errorOf(v.Knows(ctx, "mercy", uuid.New())) }},
		{"CountUnknown", func() error { return errorOf(v.CountUnknown(ctx)) }},
		{"CountUnsettled", func() error { return errorOf(v.CountUnsettled(ctx, "mercy")) }},
		{"SecondsBehind", func() error { return errorOf(v.SecondsBehind(ctx)) }},
		{"Rebuild", func() error { return errorOf(v.Rebuild(ctx)) }},
		{"Funnel", func() error { return errorOf(v.Funnel(ctx, "mercy", now.Add(-time.Hour), now)) }},
		{"Usage", func() error {
			return errorOf(v.Usage(ctx, contracts.UsageFilter{From: today, To: today, By: contracts.UsageGroups}, map[string]string{}))
		}},
		{"TakeDue", func() error { return errorOf(v.TakeDue(ctx, now, now, 512)) }},
		{"Postpone", func() error { return v.Postpone(ctx, command, now) }},
		{"Clear", func() error { return v.Clear(ctx, projections.Deadline{Stream: command, Again: now}) }},
		{"Renew", func() error { return errorOf(v.Renew(ctx, []uuid.UUID{turn}, now)) }},
		{"Watch", func() error { return v.Watch(ctx, []uuid.UUID{turn}, now) }},
	}...)
}

func (r *planRig) storeQueries() []planQuery {
	ctx, s, now := r.t.Context(), r.store, time.Now()
	read := func(query eventstore.Query) (err error) {
		for _, err = range s.Read(ctx, query) {
		}
		return err
	}
	return []planQuery{
		{"Read a command and a turn", func() error {
			return read(eventstore.Query{Streams: []uuid.UUID{uuid.MustParse(r.booked.CommandID), uuid.MustParse(r.turn.TurnID)}, Content: true})
		}},
		{"Read part of a long stream", func() error {
			return read(eventstore.Query{Streams: []uuid.UUID{ballastStream}, AfterVersion: 1000, Limit: 100})
		}},
		{"Version", func() error { return errorOf(s.Version(ctx, ballastStream)) }},
		{"Position", func() error { return errorOf(s.Position(ctx)) }},
		{"Checkpoint", func() error { return errorOf(s.Holds(ctx, harness.Must(s.Checkpoint(ctx))(r.t))) }},
		{"VerifyAt", func() error { return s.VerifyAt(ctx, []int64{2, 3}) }},
		{"Holder", func() error { return errorOf(s.Holder(ctx, uuid.New())) }},
		{"Counters", func() error { return errorOf(s.Counters(ctx, uuid.New())) }},
		{"DropOrphans", func() error { return s.DropOrphans(ctx, now) }},
		{"TakeOverdue", func() error {
			_, _, err := s.TakeOverdue(ctx, eventstore.Term{Tenant: "mercy", Kinds: []string{"none"}, Before: now}, now, now)
			return err
		}},
		{"Append, and the follower's step", func() error {
			return errors.Join(r.append(nil), errorOf(r.views.Knows(ctx, "mercy", uuid.New())))
		}},
	}
}

// append seals content under a new key, and takes and gives up an exclusion.
func (r *planRig) append(change *eventstore.Change) error {
	id := uuid.New()
	exclusion := []eventstore.Exclusion{{Key: id, Holder: id}}
	return r.store.Append(r.t.Context(), eventstore.Append{
		Epoch: r.store.Epoch(), Change: change, Free: []uuid.UUID{id}, Hold: exclusion, Release: exclusion, Charges: []eventstore.Charge{{Key: id, Amount: 1}},
		Events: []eventstore.Event{{Content: []byte("{}"), Envelope: eventstore.Envelope{
			Stream: id, Version: 1, Type: "plan.probed", Schema: 1, At: time.Now(), Tenant: "grace", Trace: id, Subject: id, Meta: []byte("{}"),
		}}},
	})
}

// change makes each kind of change. An erasure ends the epoch, so it comes last.
func (r *planRig) change() {
	defer r.disconnect()
	head := harness.Must(r.store.Position(r.t.Context()))(r.t)
	for _, change := range []eventstore.Change{
		r.store.Keep(ballastTrace, []byte("a value")), eventstore.Discard(ballastTrace),
		eventstore.Shred(uuid.MustParse(r.booked.CommandID), 1), eventstore.Erase(uuid.New(), time.Now(), head),
	} {
		harness.Check(r.t, r.append(&change))
	}
}

// expectEveryViewGuarded leaves out only what is meant to go through the whole log.
func (r *planRig) expectEveryViewGuarded() {
	guarded := []string{"Follow", "Rebuilder", "StartRebuild"}
	for _, query := range r.queries() {
		guarded = append(guarded, strings.Fields(query.name)[0])
	}
	for method := range reflect.TypeFor[*projections.Views]().Methods() {
		if !slices.Contains(guarded, method.Name) {
			r.t.Errorf("no query in this file calls Views.%s", method.Name)
		}
	}
}
