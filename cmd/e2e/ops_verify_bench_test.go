package e2e

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/countersign-engine/countersign/adapters/provider/providertest"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/commands/upkeep"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/usage"
	"github.com/countersign-engine/countersign/eventstore"
	"github.com/countersign-engine/countersign/projections"
)

const benchEvents = 300_000

// BenchmarkLog verifies and rebuilds a log of copies of what a real node wrote for bookings and a turn.
// events/cpu-s counts the processor time of this process and of Postgres, so it holds on a busy machine too.
func BenchmarkLog(b *testing.B) {
	store := benchLog(b)
	views := harness.Must(projections.Open(b.Context(), store, func(*usage.Called, time.Time) {}))(b)
	harness.Must(views.Knows(b.Context(), "mercy", uuid.Nil))(b)
	ctx, cancel := context.WithCancel(b.Context())
	var rebuilder sync.WaitGroup
	defer rebuilder.Wait()
	defer cancel()
	rebuilder.Go(func() { views.Rebuilder(slog.Default())(ctx) })
	rebuild := func(b *testing.B, damaged bool) {
		r := harness.Must(views.StartRebuild(ctx))(b)
		for ; r.State.Running(); r = harness.Must(views.Rebuild(ctx))(b) {
			time.Sleep(50 * time.Millisecond)
		}
		if r.State != contracts.RebuildDone || r.Position != r.Head || r.Missing > 0 != damaged {
			b.Fatalf("the rebuild is %+v", r)
		}
	}
	benchPass(b, store, "verify", func(b *testing.B) {
		if found := harness.Must(upkeep.CheckChain(ctx, store))(b); len(found) > 0 {
			b.Fatal(found)
		}
	})
	benchPass(b, store, "rebuild", func(b *testing.B) { rebuild(b, false) })
	benchPass(b, store, "rebuild emptied tables", func(b *testing.B) {
		harness.Must(store.Pool().Exec(ctx, "truncate countersign.activity, countersign.model_usage, countersign.command_usage"))(b)
		rebuild(b, true)
	})
}

func benchPass(b *testing.B, store *eventstore.Store, name string, pass func(*testing.B)) {
	b.Run(name, func(b *testing.B) {
		before := processorTime(b, store)
		for b.Loop() {
			pass(b)
		}
		events := float64(harness.Must(store.Position(b.Context()))(b)) * float64(b.N)
		b.ReportMetric(events/b.Elapsed().Seconds(), "events/s")
		if used := processorTime(b, store) - before; used > 0 {
			b.ReportMetric(events/used.Seconds(), "events/cpu-s")
		}
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		b.ReportMetric(float64(memory.HeapSys>>20), "peak-heap-MiB")
	})
}

// processorTime adds up this process, the server, and the server's processes, living or not. It is 0 except on Linux.
func processorTime(b *testing.B, store *eventstore.Store) (used time.Duration) {
	const parent, firstTime, tick = 1, 11, 10 * time.Millisecond
	stat := func(pid string) []string {
		text, _ := os.ReadFile("/proc/" + pid + "/stat")
		_, fields, _ := strings.Cut(string(text), ") ")
		return strings.Fields(fields)
	}
	rows, _ := store.Pool().Query(b.Context(), "select pid::text from pg_stat_activity order by pid <> pg_backend_pid()")
	pids := harness.Must(pgx.CollectRows(rows, pgx.RowTo[string]))(b)
	if runtime.GOOS != "linux" {
		return 0
	}
	for _, pid := range append(pids, "self", stat(pids[0])[parent]) {
		for i, fields := firstTime, stat(pid); i < min(firstTime+4, len(fields)); i++ {
			used += tick * time.Duration(harness.Must(strconv.Atoi(fields[i]))(b))
		}
	}
	return used
}

func benchLog(b *testing.B) *eventstore.Store {
	config := benchSample(b)
	store := harness.Must(eventstore.Open(b.Context(), eventstore.Config{URL: config.Database, KeyRing: config.KeyRing}))(b)
	b.Cleanup(store.Close)
	rows, _ := store.Pool().Query(b.Context(), "select distinct stream from countersign.events where tenant <> ''")
	var sample []eventstore.Event
	for e, err := range store.Read(b.Context(), eventstore.Query{Streams: harness.Must(pgx.CollectRows(rows, pgx.RowTo[uuid.UUID]))(b), Content: true}) {
		sample = append(sample, harness.Must(e, err)(b))
	}
	var writers errgroup.Group
	writers.SetLimit(32)
	for n := range benchEvents/len(sample) + 1 {
		writers.Go(func() error {
			events, name := make([]eventstore.Event, len(sample)), strconv.Itoa(n)
			for i, e := range sample {
				e.Stream, e.Trace = uuid.NewSHA1(e.Stream, []byte(name)), uuid.NewSHA1(e.Trace, []byte(name))
				e.Subject, e.At = uuid.NewSHA1(e.Subject, []byte{byte(n)}), e.At.Add(time.Duration(n)*time.Minute)
				events[i] = e
			}
			return store.Append(b.Context(), eventstore.Append{Epoch: store.Epoch(), Events: events})
		})
	}
	harness.Check(b, writers.Wait())
	return store
}

func benchSample(b *testing.B) harness.Config {
	model := providertest.OpenAI(b, func(_ *providertest.Request, w *providertest.Writer) { w.Text("Noted.") })
	config := harness.NewConfig(b, strings.Replace(usualCatalog, bookGrant, "tools: [find, hold, book, render]", 1)+sseAgents,
		"DOWNSTREAM="+harness.NewDownstream(b).URL, "MODEL_URL="+model.URL, "MODEL_KEY="+sseModelKey, "ORIGIN="+sseOrigin)
	node := config.Start(b)
	defer node.Stop()
	ctx, user := b.Context(), node.User(kioskSecret, contracts.TokenRequest{User: "patient-1", DeviceID: "kiosk-1"})
	for n := range 5 {
		c := harness.Must(user.Prepare(ctx, rand.Text(), request("book", fmt.Sprintf(`{"slotId":"s-%d","note":%q}`, n, rand.Text()))))(b)
		harness.Must(user.Confirm(ctx, c.CommandID, rand.Text(), contracts.ConfirmRequest{Digest: c.Digest}))(b)
	}
	conversation := harness.Must(user.OpenConversation(ctx, "talker"))(b).ConversationID
	for _, err := range user.StartTurn(ctx, conversation, rand.Text(), contracts.TurnRequest{Text: "Hello"}) {
		harness.Check(b, err)
	}
	return config
}
