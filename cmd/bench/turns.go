package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http/httptest"
	"time"

	"github.com/countersign-engine/countersign/contracts"
)

const (
	warmVisits  = 20
	timedVisits = 150
)

// A terminal is one user, on the engine's own Go client.
type terminal struct {
	contracts.Client
	conversation string
}

// arrivals says when each kind of frame first came, counted from the request.
type arrivals struct {
	at     map[contracts.FrameKind]time.Duration
	frames map[contracts.FrameKind]contracts.Frame
	deltas int
	text   int
}

// timings collects each row of the report, in the order first seen.
type timings struct {
	names   []string
	samples map[string][]time.Duration
}

func (t *timings) add(name string, took time.Duration) {
	if t.samples[name] == nil {
		t.names = append(t.names, name)
	}
	t.samples[name] = append(t.samples[name], took)
}

type turnsMode struct{}

// Run reports how long each part of a conversation takes for one user, and then the cost of many open streams.
func (turnsMode) Run(ctx context.Context, b *bench) error {
	in, err := b.serveStandIns(ctx, "turns", turnsCatalog, httptest.NewServer(turnsStandIns()))
	if err != nil {
		return err
	}
	client := in.goClient()
	var t timings
	for i := range warmVisits + timedVisits {
		if i == 0 || i == warmVisits {
			t = timings{samples: map[string][]time.Duration{}}
		}
		if err := timeVisit(ctx, client.As(in.tokens[i]), &t); err != nil {
			return in.explain(err)
		}
	}
	fmt.Fprintf(b.out, "\n### One user, %d visits\n\n| From the request to | p50 ms | p99 ms |\n|---|--:|--:|\n", timedVisits)
	for _, name := range t.names {
		p50, p99 := p50AndP99(t.samples[name])
		writeRow(b.out, name, decimal(p50, 1), decimal(p99, 1))
	}
	return holdStreams(ctx, client, in, b.out)
}

func timeVisit(ctx context.Context, user contracts.Client, t *timings) error {
	began := time.Now()
	if _, err := user.Call(ctx, "find", contracts.CallRequest{}); err != nil {
		return err
	}
	t.add("A read tool's result, outside a turn", time.Since(began))
	return errors.Join(timeBooking(ctx, user, t), timePresentation(ctx, user, "slow", t), timePresentation(ctx, user, "failing", t))
}

func timeBooking(ctx context.Context, user contracts.Client, t *timings) error {
	term, err := openTerminal(ctx, user, "plain")
	if err != nil {
		return err
	}
	chat, err := term.say(ctx, contracts.TurnRequest{Text: "hello there"}, contracts.FrameMessageDelta)
	if err != nil {
		return err
	}
	t.add("A plain answer's first `message_delta`", chat.at[contracts.FrameMessageDelta])
	t.add("A plain answer's `semantic_result`", chat.at[contracts.FrameSemanticResult])
	search, err := term.say(ctx, contracts.TurnRequest{Text: "search"}, contracts.FramePresentation)
	if err != nil {
		return err
	}
	t.add("A search's `semantic_result`", search.at[contracts.FrameSemanticResult])
	t.add("A search's `presentation`", search.at[contracts.FramePresentation])
	pick, err := term.say(ctx, contracts.TurnRequest{Text: "the second one"}, contracts.FrameCommandPrepared)
	if err != nil {
		return err
	}
	t.add("A choice's `command_prepared`, after the L1 hold", pick.at[contracts.FrameCommandPrepared])
	prepared, err := contracts.Decode[contracts.Command](pick.frames[contracts.FrameCommandPrepared])
	if err != nil {
		return err
	}
	confirm, err := term.say(ctx, contracts.TurnRequest{Text: "confirm", Seen: &contracts.Seen{Digest: prepared.Digest}}, contracts.FrameCommandUpdated)
	if err != nil {
		return err
	}
	if booked, err := contracts.Decode[contracts.Command](confirm.frames[contracts.FrameCommandUpdated]); booked.State != contracts.StateSucceeded {
		return errors.Join(fmt.Errorf("the booking is %s", booked.State), err)
	}
	t.add("A confirmation's `command_updated`, after the L2 write", confirm.at[contracts.FrameCommandUpdated])
	return nil
}

func timePresentation(ctx context.Context, user contracts.Client, agent string, t *timings) error {
	term, err := openTerminal(ctx, user, agent)
	if err != nil {
		return err
	}
	search, err := term.say(ctx, contracts.TurnRequest{Text: "search"}, contracts.FrameSemanticResult)
	if err == nil {
		t.add("A search's `semantic_result`, with a "+agent+" presentation", search.at[contracts.FrameSemanticResult])
		t.add("A search's `turn_completed`, with a "+agent+" presentation", search.at[contracts.FrameTurnCompleted])
	}
	return err
}

func openTerminal(ctx context.Context, user contracts.Client, agent string) (terminal, error) {
	opened, err := user.OpenConversation(ctx, agent)
	return terminal{user, opened.ConversationID}, err
}

// say fails unless the turn completes with a frame of the wanted kind.
func (t terminal) say(ctx context.Context, request contracts.TurnRequest, want contracts.FrameKind) (arrivals, error) {
	got := arrivals{at: map[contracts.FrameKind]time.Duration{}, frames: map[contracts.FrameKind]contracts.Frame{}}
	began := time.Now()
	for frame, err := range t.StartTurn(ctx, t.conversation, rand.Text(), request) {
		if err != nil {
			return got, err
		}
		if got.at[frame.Kind] == 0 {
			got.at[frame.Kind], got.frames[frame.Kind] = time.Since(began), frame
		}
		if frame.Kind == contracts.FrameMessageDelta {
			delta, _ := contracts.Decode[contracts.MessageDelta](frame) // A bad one shows as missing text.
			got.deltas, got.text = got.deltas+1, got.text+len(delta.Text)
		}
	}
	if got.at[want] == 0 || got.at[contracts.FrameTurnCompleted] == 0 {
		return got, fmt.Errorf("the turn %q did not complete with %s: %s", request.Text, want, got.frames[contracts.FrameTurnFailed].Data)
	}
	return got, nil
}
