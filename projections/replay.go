package projections

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/audit"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/conversation"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/model"
	"github.com/countersign-engine/countersign/domain/money"
	"github.com/countersign-engine/countersign/domain/snapshot"
	"github.com/countersign-engine/countersign/domain/task"
	"github.com/countersign-engine/countersign/domain/toolcall"
	"github.com/countersign-engine/countersign/domain/turn"
	"github.com/countersign-engine/countersign/domain/usage"
	"github.com/countersign-engine/countersign/eventstore"
)

// A replay stops at these, and says so.
const (
	maxReplayEvents = 50_000
	maxReplayBytes  = 64 << 20
)

var replayCodecs = map[string]event.Codec{
	command.Kind: command.Events, conversation.Kind: conversation.Events, snapshot.Kind: snapshot.Events,
	task.Kind: task.Events, turn.Kind: turn.Events, usage.Kind: usage.Events, "tool": event.NewCodec(&toolcall.Called{}),
}

// ReplayQuery selects one tenant's part in a trace.
type ReplayQuery struct {
	Tenant  string
	Trace   uuid.UUID
	Content bool
}

// Replay is a whole trace, with as much of the rest of its conversation as its states depend on.
type Replay struct {
	ReplayQuery
	Steps []ReplayStep
	// Last is the index of the last step that is not a reveal, which is about a trace and no part of what happened in it.
	Last int
	// Positions are those of all the trace's own events, steps or not.
	Positions []int64
	// Opened lists the traces that content was read from, this one first.
	Opened []uuid.UUID
	// Erased means that some content was asked for and is gone, and Cut that the trace is over a limit.
	Erased, Cut bool

	parts  []tracePart
	events []replayed
	size   int
	// boards gives each conversation's, and catalogs the position of each version.
	boards   map[uuid.UUID]uuid.UUID
	catalogs []int64
}

// ReplayStep is a step with its details read. Event is nil unless it is an aggregate's or a tool's.
type ReplayStep struct {
	contracts.Step
	Particulars
	Stream uuid.UUID
	Event  event.Event
}

// Particulars are the details that steps of many types share.
type Particulars struct {
	State      string            `json:"state"`
	Tool       string            `json:"tool"`
	Task       string            `json:"task"`
	Agent      string            `json:"agent"`
	Model      string            `json:"model"`
	Operation  string            `json:"operation"`
	Code       string            `json:"code"`
	Verdict    string            `json:"verdict"`
	Source     string            `json:"source"`
	Channel    string            `json:"channel"`
	SendBy     time.Time         `json:"sendBy"`
	Reported   bool              `json:"reported"`
	Usage      model.Usage       `json:"usage"`
	Cost       money.Amount      `json:"cost"`
	Currency   string            `json:"currency"`
	DurationMs int64             `json:"durationMs"`
	Call       toolcall.Exchange `json:"call"`
	By         identity.Actor    `json:"by"`
}

// Took is how long the call that ended with the step lasted. A backend's own report can claim any length.
func (p Particulars) Took() time.Duration {
	const longest = 24 * 60 * 60 * 1000
	return time.Duration(min(max(p.DurationMs, p.Call.DurationMs), longest)) * time.Millisecond
}

// replayed is a stored event, decoded if it can be.
type replayed struct {
	eventstore.Event
	decoded event.Event
}

// decode leaves out what it cannot read, so that a damaged trace still opens and shows where its chain breaks.
func (e *replayed) decode() {
	if codec, known := replayCodecs[kindOf(e.Type)]; known {
		e.decoded, _ = codec.Decode(event.Name{Type: e.Type, Schema: e.Schema}, e.Meta, e.Content)
	}
}

// Replay reads a trace. It has no steps if the tenant has no part in it.
func (v *Views) Replay(ctx context.Context, q ReplayQuery) (r *Replay, err error) {
	r = &Replay{ReplayQuery: q, Opened: []uuid.UUID{q.Trace}}
	r.parts, err = current(ctx, v, pgx.RowToStructByPos[tracePart], traceStreamsSQL, q.Trace, q.Tenant, 0, maxReplayEvents)
	if err != nil || len(r.parts) == 0 {
		return r, err
	}
	if err := v.readOwn(ctx, r); err != nil || len(r.Steps) == 0 {
		return r, err
	}
	if err := v.readSetting(ctx, r); err != nil {
		return r, err
	}
	slices.SortFunc(r.events, func(a, b replayed) int { return cmp.Compare(a.Position, b.Position) })
	return r, nil
}

func (v *Views) readOwn(ctx context.Context, r *Replay) (err error) {
	r.events, err = v.readUpTo(ctx, r, spanning(r.parts, r.Content), math.MaxInt64, func(e *eventstore.Event) bool {
		return e.Trace == r.Trace && e.Tenant == r.Tenant
	})
	for _, e := range r.events {
		r.Positions = append(r.Positions, e.Position)
		s := ReplayStep{Step: step(e.Event), Stream: e.Stream, Event: e.decoded}
		if s.Kind == "" {
			continue
		}
		_ = json.Unmarshal(e.Meta, &s.Particulars) // A step whose details have another shape shows them as they are.
		if s.Type != audit.TypeRevealed {
			r.Last = len(r.Steps)
		}
		r.Steps = append(r.Steps, s)
	}
	return err
}

func (v *Views) readUpTo(ctx context.Context, r *Replay, query eventstore.Query, last int64, wanted func(*eventstore.Event) bool) (events []replayed, err error) {
	if len(query.Streams) == 0 {
		return nil, nil
	}
	read := 0
	query.Limit = maxReplayEvents + 1
	for e, err := range v.store.Read(ctx, query) {
		if err != nil || e.Position > last {
			return events, err
		}
		if read++; read > maxReplayEvents || r.size > maxReplayBytes {
			r.Cut = true
			break
		}
		if wanted(&e) {
			r.size, r.Erased = r.size+len(e.Content), r.Erased || e.Erased
			events = append(events, replayed{Event: e})
			events[len(events)-1].decode()
		}
	}
	return events, nil
}

// Related summarises the other traces of a replay's conversation and its tasks, oldest first.
func (v *Views) Related(ctx context.Context, r *Replay) ([]contracts.TraceSummary, error) {
	return v.relatedSummaries(ctx, r.Tenant, r.Trace, r.parts)
}

// End is the position of the last step that is not a reveal.
func (r *Replay) End() int64 { return r.Steps[r.Last].Position }

// CatalogVersion is the one that was in force at a position.
func (r *Replay) CatalogVersion(position int64) int {
	version, _ := slices.BinarySearch(r.catalogs, position+1)
	return version
}
