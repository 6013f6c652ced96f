package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	// Each subject of the fill has so many turns, L1 commands and L2 commands. An L1 is the cheapest way to a stream.
	turnsEach, holdsEach, bookingsEach = 2, 20, 10
	// maxRefusals lets a fill outlast a busy machine, and ends one that cannot work.
	maxRefusals   = 10_000
	progressEvery = 10 * time.Second
)

type fillMode struct {
	Events  int64 `default:"10000000" help:"Stop once the log holds this many."`
	Clients int   `default:"256" help:"How many clients."`
}

// A filler brings one new subject after another to the engine.
type filler struct {
	*instance
	visits  *os.File
	subject atomic.Int64
	full    atomic.Bool
}

func (m fillMode) Run(ctx context.Context, b *bench) error {
	if b.Data == "" {
		return errNoData
	}
	in, err := b.start(ctx, storeSystem("store", true), m.Clients, &b.cleanup)
	if err != nil {
		return err
	}
	f, began := &filler{instance: in}, time.Now()
	if f.visits, err = os.OpenFile(b.visitsPath(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err != nil {
		return err
	}
	b.onClose(f.visits.Close)
	if err := f.fill(ctx, b, m.Events); err != nil {
		return in.explain(err)
	}
	events, err := b.awaitViews(ctx, in.goClient())
	if err = cmp.Or(err, in.checkWrites()); err != nil {
		return in.explain(err)
	}
	fmt.Fprintf(b.out, "The store holds %d events. This fill took %s for %d commands. Errors: %s.\n",
		events, time.Since(began).Round(time.Second), in.commands.Load(), in.refusals.String())
	return nil
}

func (f *filler) fill(ctx context.Context, b *bench, target int64) error {
	defer yieldCores()()
	events, _, err := logState(ctx, f.goClient())
	if err != nil || events >= target {
		return err
	}
	// A subject takes many events, so an earlier fill has used no number this high.
	f.subject.Store(events + int64(subjects))
	running, ctx := errgroup.WithContext(ctx)
	running.Go(func() error { return f.watch(ctx, b, events, target) })
	for range f.clients {
		running.Go(func() error { return f.visitUntilFull(ctx) })
	}
	return running.Wait()
}

func (f *filler) watch(ctx context.Context, b *bench, from, target int64) error {
	engine, began, told := f.goClient(), time.Now(), time.Now()
	for !f.full.Load() {
		if err := sleep(ctx, pause); err != nil {
			return err
		}
		head, err := engine.Checkpoint(ctx)
		if err != nil {
			fmt.Fprintln(b.progress, "the log's length is unknown:", err)
			continue
		}
		f.full.Store(head.Position >= target)
		if rate := float64(head.Position-from) / time.Since(began).Seconds(); time.Since(told) >= progressEvery {
			told = time.Now()
			fmt.Fprintf(b.progress, "%d events, %.0f a second, %.1f minutes left\n", head.Position, rate, float64(max(0, target-head.Position))/rate/60)
		}
	}
	return nil
}

func (f *filler) visitUntilFull(ctx context.Context) error {
	c, err := dial(ctx, f.addr, tokenLife)
	for err == nil && !f.full.Load() {
		if err = f.visit(c); f.refusals.add(err) && f.refusals.total() < maxRefusals {
			err = sleep(ctx, pause)
		}
	}
	return err
}

func (f *filler) visit(c *client) error {
	v := visit{subject: int(f.subject.Add(1))}
	token, err := f.mint(c, v.subject)
	if err == nil {
		err = converse(c, token, v.subject)
	}
	v.turn, v.turnTrace = c.field("turnId"), c.field("traceId")
	for i := 0; i < holdsEach+bookingsEach && err == nil; i++ {
		if n := f.commands.Add(1); i < holdsEach {
			err = runTool(c, token, "hold", n)
		} else {
			err = prepareAndConfirm(c, token, n)
		}
	}
	if err == nil {
		v.command, v.commandTrace = c.field("commandId"), c.field("traceId")
		_, err = f.visits.WriteString(v.line())
	}
	return err
}

// converse leaves the last turn's frames in the client, where field reads the first.
func converse(c *client, token string, subject int) error {
	err := c.post(request{path: "/v2/conversations", token: token, body: `{"agent":"plain"}`}, http.StatusCreated)
	turn := request{
		path: "/v2/conversations/" + c.field("conversationId") + "/turns", token: token,
		headers: "Accept: application/x-ndjson\r\n", body: `{"text":"Is anyone free in the respiratory clinic tomorrow?"}`,
	}
	for i := 0; i < turnsEach && err == nil; i++ {
		turn.key = keyPrefix + strconv.Itoa(subject*turnsEach+i)
		if err = c.post(turn, http.StatusOK); err == nil && !bytes.Contains(c.answer.body.Bytes(), []byte(`"turn_completed"`)) {
			err = c.refusal("did not complete its turn")
		}
	}
	return err
}
