package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/eventstore"
)

const contentBytes, metaBytes = 200, 150

// appendSizes are the events in each of a command's commits: prepared, confirmed with its claim, and settled.
var appendSizes = []int{1, 2, 1}

type logMode struct {
	rounds
	Writers []int `default:"1,64,1000" help:"Writer counts."`
}

func (m logMode) Validate() error {
	if len(m.Writers) == 0 || slices.Min(m.Writers) < 1 || slices.Max(m.Writers) > maxClients {
		return fmt.Errorf("--writers must be from 1 to %d", maxClients)
	}
	return m.rounds.Validate()
}

// sharedLog is one log and two stores on it. Each has its own connections and committer, as a node does.
type sharedLog struct {
	stores   [2]*eventstore.Store
	subjects []uuid.UUID
	events   atomic.Int64 // appended so far
}

type logLoad struct {
	stores, writers int
	// Each of these has a value for each round.
	appends, events, commits, p50, p99 []float64
}

func (m logMode) Run(ctx context.Context, b *bench) error {
	log, err := b.openLog(ctx)
	if err != nil {
		return err
	}
	var loads []*logLoad
	for _, writers := range m.Writers {
		for stores := range min(writers, len(log.stores)) {
			loads = append(loads, &logLoad{stores: stores + 1, writers: writers})
		}
	}
	if err := log.measure(ctx, &logLoad{stores: len(log.stores), writers: subjects}, m.Duration); err != nil {
		return err
	}
	for round := range m.Rounds {
		for _, i := range turnOrder(round, len(loads)) {
			if err := log.measure(ctx, loads[i], m.Duration); err != nil {
				return err
			}
		}
		fmt.Fprintf(b.progress, "round %d: %d events\n", round+1, log.events.Load())
	}
	b.writeSetup(ctx, m.rounds, nil)
	fmt.Fprintf(b.out, "\n### One log\n\nEach stream takes appends of %v events, with %d bytes of sealed content in each event.\n\n", appendSizes, contentBytes)
	writeHeader(b.out, "Writers", "Stores", "Appends/s", "Events/s", "Commits/s", "p50 ms", "p99 ms")
	for _, l := range loads {
		writeRow(b.out, strconv.Itoa(l.writers), strconv.Itoa(l.stores), spreadOf(l.appends).withRange(0), spreadOf(l.events).plain(0),
			spreadOf(l.commits).plain(0), spreadOf(l.p50).plain(2), spreadOf(l.p99).plain(2))
	}
	return nil
}

func (b *bench) openLog(ctx context.Context) (*sharedLog, error) {
	database, err := b.postgres.createDatabase(ctx, &b.cleanup)
	if err != nil {
		return nil, err
	}
	config := eventstore.Config{
		URL: database, KeyRing: filepath.Join(b.dir, "keyring.json"),
		Logger: slog.New(slog.NewTextHandler(b.progress, &slog.HandlerOptions{Level: slog.LevelWarn})),
	}
	log := new(sharedLog)
	for i := range log.stores {
		if log.stores[i], err = eventstore.Open(ctx, config); err != nil {
			return nil, err
		}
		b.onClose(func() error { log.stores[i].Close(); return nil })
	}
	for range subjects {
		log.subjects = append(log.subjects, uuid.New())
	}
	return log, nil
}

// measure adds a round to the load, and fails unless the log holds every event that it took.
func (s *sharedLog) measure(ctx context.Context, load *logLoad, duration time.Duration) error {
	writers := make([]logWriter, load.writers)
	events, commits := s.events.Load(), s.commits()
	latencies, elapsed, err := closedLoop(ctx, load.writers, duration, func(i int) (bool, error) {
		store, batch := s.stores[i%load.stores], writers[i].next(s.subjects[i%subjects])
		s.events.Add(int64(len(batch)))
		return true, store.Append(ctx, eventstore.Append{Epoch: store.Epoch(), Events: batch})
	})
	position, unread := s.stores[0].Position(ctx)
	if err = errors.Join(err, unread); err != nil {
		return err
	}
	if position != s.events.Load() {
		return fmt.Errorf("the log holds %d events of %d", position, s.events.Load())
	}
	got := newSample(latencies, elapsed, cpu{})
	load.appends, load.p50, load.p99 = append(load.appends, got.perSecond), append(load.p50, got.p50), append(load.p99, got.p99)
	load.events = append(load.events, float64(position-events)/elapsed.Seconds())
	load.commits = append(load.commits, float64(s.commits()-commits)/elapsed.Seconds())
	return nil
}

func (s *sharedLog) commits() int64 { return s.stores[0].Commits() + s.stores[1].Commits() }

// A logWriter writes one stream after another, each in the shape of a command.
type logWriter struct {
	last    eventstore.Envelope
	appends int
}

func (w *logWriter) next(subject uuid.UUID) []eventstore.Event {
	step := w.appends % len(appendSizes)
	if w.appends++; step == 0 {
		w.last = eventstore.Envelope{
			Stream: uuid.New(), Trace: uuid.New(), Subject: subject, Type: "bench.written", Schema: 1, Tenant: "bench", Meta: make([]byte, metaBytes),
		}
	}
	batch := make([]eventstore.Event, appendSizes[step])
	for i := range batch {
		w.last.Version, w.last.At = w.last.Version+1, time.Now()
		batch[i] = eventstore.Event{Envelope: w.last, Content: make([]byte, contentBytes)}
	}
	return batch
}
