//go:build chaos

package chaos

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

// evidence is all that the checker compares.
type evidence struct {
	told   *testimony
	log    *history
	ledger map[string][]arrival
	// replays are the turns as they are streamed afterwards, and queue is the operators' list of doubts.
	replays map[string][]contracts.Frame
	queue   map[string]bool
	// chain is the error of verifying the hash chain, and facts that of finding every event in JetStream.
	chain, facts   error
	budget, billed int
}

// gather waits for the engine to finish its work. Faults and load must have stopped.
func (r *rig) gather() *evidence {
	// A task issues its next command a moment after the last one ends, so the log must also have come to rest.
	for began, head := time.Now(), int64(-1); time.Since(began) < r.settleWithin; time.Sleep(time.Second) {
		if len(r.readLog().open) == 0 && r.log.head() == head {
			break
		}
		head = r.log.head()
	}
	e := &evidence{told: r.told, replays: r.replay(), budget: r.budget, billed: int(r.model.billed.Load())}
	// Reading again until the log stands still makes it, the ledger and the queue those of one moment.
	harness.Eventually(r.t, "the log is at rest", func() bool {
		head := r.readLog().head()
		e.ledger, e.queue, e.log = r.downstream.copyLedger(), r.operatorsQueue(), r.readLog()
		return e.log.head() == head
	})
	_, e.chain = r.at(0, operatorSecret).Verify(r.t.Context())
	e.facts = r.awaitFacts(e.log.head())
	return e
}

func (r *rig) replay() map[string][]contracts.Frame {
	replays := map[string][]contracts.Frame{}
	for id, seen := range r.told.turns {
		if len(r.log.streams[id]) == 0 || r.log.open[id] {
			continue
		}
		replays[id], _ = ask(&client{rig: r, token: seen.token, node: len(replays)}, func(ctx context.Context, api contracts.Client) (frames []contracts.Frame, _ error) {
			for frame, err := range api.Events(ctx, id) {
				if frames = append(frames, frame); err != nil {
					return nil, err
				}
			}
			return frames, nil
		})
	}
	return replays
}

func (r *rig) operatorsQueue() map[string]bool {
	queue, operator := map[string]bool{}, &client{rig: r, token: operatorSecret}
	for page := (contracts.Page{Limit: contracts.MaxPageSize}); ; {
		list, _ := ask(operator, func(ctx context.Context, api contracts.Client) (contracts.CommandList, error) {
			return api.Commands(ctx, contracts.StateUnknown, page)
		})
		for _, c := range list.Items {
			queue[c.CommandID] = true
		}
		if page.Cursor = list.NextCursor; page.Cursor == "" {
			return queue
		}
	}
}

// awaitFacts reads the facts as a consumer would, which skips what it has had, up to the log's head.
func (r *rig) awaitFacts(head int64) error {
	conn := r.connectNATS()
	defer conn.Close()
	var (
		reached int64
		err     error
	)
	for moved := time.Now(); reached < head && time.Since(moved) < r.settleWithin; time.Sleep(100 * time.Millisecond) {
		before := reached
		if err = r.readFacts(conn, &reached, head); errors.Is(err, errGap) {
			return err
		}
		if reached > before {
			moved = time.Now()
		}
	}
	if reached < head {
		return fmt.Errorf("the facts end at position %d of %d: %w", reached, head, err)
	}
	return nil
}

var errGap = errors.New("the facts have a gap")

func (r *rig) readFacts(conn *nats.Conn, reached *int64, head int64) error {
	js := harness.Must(jetstream.New(conn))(r.t)
	name, err := js.StreamNameBySubject(r.t.Context(), "countersign.*.facts.>")
	if err != nil {
		return err
	}
	consumer, err := js.OrderedConsumer(r.t.Context(), name, jetstream.OrderedConsumerConfig{
		DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: uint64(*reached + 1), MaxResetAttempts: 1,
	})
	if err != nil {
		return err
	}
	facts, err := consumer.Messages()
	if err != nil {
		return err
	}
	defer facts.Stop()
	for *reached < head {
		m, err := facts.Next(jetstream.NextMaxWait(5 * time.Second))
		if err != nil {
			return err
		}
		var fact struct{ Position int64 }
		if json.Unmarshal(m.Data(), &fact) != nil || fact.Position > *reached+1 {
			return fmt.Errorf("%w: position %d follows %d", errGap, fact.Position, *reached)
		}
		*reached = max(*reached, fact.Position)
	}
	return nil
}
