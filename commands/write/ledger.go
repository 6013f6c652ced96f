package write

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/commands/sabotage"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/eventstore"
)

type entry = journal.Entry[command.Command]

// ledger is the only way to a command's stream. It keeps exclusions and waiters in step with the events.
type ledger struct {
	Config
	commands *journal.Repository[command.Command]
	comments *journal.Repository[string]
	// waiters are the requests that wait for an outcome.
	waiters journal.Watchers[*command.Command]

	recovered  atomic.Pointer[eventstore.Epoch]
	recovering sync.Mutex
}

func newLedger(config Config) *ledger {
	return &ledger{Config: config, comments: newComments(config.Journal), commands: NewRepository(config.Journal)}
}

// NewRepository returns a repository of commands. Whoever appends through it must call MoveExclusions.
func NewRepository(j *journal.Journal) *journal.Repository[command.Command] {
	return journal.NewRepository(j, journal.Kind[command.Command]{
		Prefix: command.Kind + ".", Codec: command.Events, New: command.New, Evolve: command.Command.Evolve,
		Done: func(c command.Command) bool { return !c.State.Open() },
	})
}

func (l *ledger) load(ctx context.Context, u *journal.Unit, id uuid.UUID) (entry, error) {
	if err := l.recover(ctx, u.Epoch()); err != nil {
		return entry{}, err
	}
	return l.commands.Load(ctx, u, id)
}

func (l *ledger) begin(ctx context.Context, u *journal.Unit, origin event.Origin) (entry, error) {
	if err := l.recover(ctx, u.Epoch()); err != nil {
		return entry{}, err
	}
	return l.commands.Begin(ctx, u, origin)
}

// decide records what the intents and the passing of time cause, and returns the command after it.
func (l *ledger) decide(ctx context.Context, u *journal.Unit, e entry, intents ...command.Intent) (command.Command, error) {
	events, refusal := command.Decide(e.State, u.Now, intents...)
	after := e.State.Evolve(events...)
	if e.State.Confirmation == nil && after.Confirmation != nil {
		sabotage.At(sabotage.BeforeConfirm)
		if err := l.requireNotUndone(ctx, u, after); err != nil {
			return e.State, err
		}
		if err := l.requireAlone(ctx, u, after); err != nil {
			return e.State, err
		}
	}
	if err := l.followUndo(ctx, u, e.State, after); err != nil {
		return e.State, err
	}
	after, err := l.append(ctx, u, e, events)
	return after, cmp.Or(err, refusal)
}

// apply is decide for a command that has yet to be loaded.
func (l *ledger) apply(ctx context.Context, u *journal.Unit, id uuid.UUID, intents ...command.Intent) (command.Command, error) {
	e, err := l.load(ctx, u, id)
	if err != nil {
		return e.State, err
	}
	return l.decide(ctx, u, e, intents...)
}

// update is a whole decision that the engine makes on its own account.
func (l *ledger) update(ctx context.Context, id uuid.UUID, intents ...command.Intent) (c command.Command, err error) {
	err = l.Journal.Do(ctx, func(u *journal.Unit) (err error) {
		c, err = l.apply(ctx, u, id, intents...)
		return err
	})
	return c, err
}

func (l *ledger) append(ctx context.Context, u *journal.Unit, e entry, events []event.Event) (command.Command, error) {
	before := e.State
	wakeBoard(before, events)
	events, err := l.eraseSpentComment(ctx, u, before, events)
	if err != nil {
		return before, err
	}
	after := l.commands.Append(u, e, before.Origin, events...)
	MoveExclusions(u, before, after)
	if before.State != after.State && !after.State.Open() {
		u.Then(func() { l.concluded(after) })
	}
	return after, nil
}

// MoveExclusions takes or gives up a command's exclusions, as its change calls for.
func MoveExclusions(u *journal.Unit, before, after command.Command) {
	switch {
	case after.Excludes() && !before.Excludes():
		u.Hold(after.ID, after.Preparation.Exclusions)
	case before.Excludes() && !after.Excludes():
		u.Release(after.ID, after.Preparation.Exclusions)
	}
}

func (l *ledger) concluded(c command.Command) {
	if c.State == command.Unknown {
		l.Logger.Warn("a command is in doubt", "commandId", c.ID, "traceId", event.TraceText(c.Trace), "code", c.Outcome.Code)
	}
	// If somebody waits here, a second waiter on another node is rare enough to be left to its polling.
	if !l.waiters.Tell(c.ID, &c) && c.Confirmation != nil {
		l.Broker.Announce(c.ID)
	}
}
