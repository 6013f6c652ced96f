package e2e

import (
	"context"
	_ "embed"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/usage"
	"github.com/countersign-engine/countersign/eventstore"
	"github.com/countersign-engine/countersign/projections"
)

//go:embed plans_ballast.sql
var ballastSQL string

const (
	// fewRows is far below the 1,500 that the ballast puts in the way of any wrong plan.
	fewRows = 500
	// untilGeneric is the run at which Postgres may keep one plan for a prepared statement.
	untilGeneric = 6
	// emptiedSQL leaves what a vacuum records of a table with only dead rows. The planner then expects one row, however
	// many pages there are. The log itself is never empty.
	emptiedSQL = `analyze; update pg_class set reltuples = 0, relpages = 1
		where relnamespace = 'countersign'::regnamespace and relkind = 'r' and relname <> 'events'`
)

// planSample is a stopped installation in which a patient has booked and talked.
type planSample struct {
	config harness.Config
	booked contracts.Command
	turn   contracts.Turn
}

func newPlanSample(t *testing.T) planSample {
	s := sseStart(t)
	defer s.Stop()
	patient := s.User(kioskSecret, contracts.TokenRequest{User: "patient-1", DeviceID: "kiosk-1"})
	sample := planSample{config: s.config, booked: book(t, patient, slot(1))}
	sample.turn = sseTalk(t, patient, sseConverse(t, patient, "talker"), contracts.TurnRequest{Text: "Hello"})
	return sample
}

// planRig runs the product's own queries on a copy of the sample, and counts the rows that Postgres reads for them.
type planRig struct {
	planSample
	t     *testing.T
	store *eventstore.Store
	views *projections.Views
	// admin has none of the store's settings.
	admin *pgx.Conn
}

func (s planSample) rig(t *testing.T) *planRig {
	r := &planRig{planSample: s, t: t}
	r.config.Database = harness.CopyDatabase(t, s.config.Database)
	r.admin = harness.Must(pgx.Connect(t.Context(), r.config.Database))(t)
	t.Cleanup(func() { _ = r.admin.Close(context.Background()) })
	for _, table := range cliSQL(t, r.config.Database, "select tablename::text from pg_tables where schemaname = 'countersign'") {
		r.exec("alter table countersign." + table + " set (autovacuum_enabled = off)")
	}
	r.store = harness.Must(eventstore.Open(t.Context(), eventstore.Config{URL: r.config.Database, KeyRing: s.config.KeyRing}))(t)
	t.Cleanup(func() { r.close() })
	r.views = harness.Must(projections.Open(t.Context(), r.store, func(*usage.Called, time.Time) {}))(t)
	return r
}

func (r *planRig) close() {
	if r.store != nil {
		r.store.Close()
		r.store = nil
	}
}

func (r *planRig) exec(statements string) {
	r.t.Helper()
	harness.Must(r.admin.Exec(r.t.Context(), statements+"; select pg_stat_force_next_flush()"))(r.t)
}

// rowCounts are the rows read, by the table or the index.
type rowCounts map[string]int

// rowsRead counts all so far. A connection of the store's committer, or of a node, reports its part when it closes.
func (r *planRig) rowsRead() rowCounts {
	if r.store != nil {
		for _, conn := range r.store.Pool().AcquireAllIdle(r.t.Context()) {
			harness.Must(conn.Exec(r.t.Context(), "select pg_stat_force_next_flush()"))(r.t)
			conn.Release()
		}
	}
	var counts rowCounts
	harness.Check(r.t, r.admin.QueryRow(r.t.Context(), `
		select json_object_agg(relname, pg_stat_get_tuples_returned(oid)) from pg_class where relnamespace = 'countersign'::regnamespace`).Scan(&counts))
	return counts
}

// heavy runs work, and returns the tables and indexes of which it read more than a few rows.
func (r *planRig) heavy(work func()) rowCounts {
	before := r.rowsRead()
	work()
	counts := r.rowsRead()
	for name := range counts {
		if counts[name] -= before[name]; counts[name] <= fewRows {
			delete(counts, name)
		}
	}
	return counts
}

func (r *planRig) heavyQueries() map[string]rowCounts {
	found := map[string]rowCounts{}
	for _, query := range r.queries() {
		if counts := r.heavy(func() { r.run(query) }); len(counts) > 0 {
			found[query.name] = counts
		}
	}
	return found
}

func (r *planRig) run(query planQuery) {
	if err := query.run(); err != nil {
		r.t.Fatalf("%s: %v", query.name, err)
	}
}

func (r *planRig) disconnect() {
	r.close()
	harness.Eventually(r.t, "the connections are gone", func() bool {
		return len(cliSQL(r.t, r.config.Database, "select '' from pg_stat_activity where datname = current_database() and application_name = 'countersign'")) == 0
	})
}

// warm leaves the store's connections with the plans that they would keep for a nearly empty log.
func (r *planRig) warm() {
	for range untilGeneric {
		for _, query := range r.queries() {
			r.run(query)
		}
	}
}

func TestPlans_NoQueryReadsMoreAsTheLogGrows(t *testing.T) {
	t.Parallel()
	sample := newPlanSample(t)
	for name, statistics := range map[string]struct{ early, late string }{
		"never analysed": {}, "analysed when nearly empty": {early: "analyze"}, "analysed when full": {late: "analyze"},
		"vacuumed when empty": {early: emptiedSQL},
	} {
		t.Run(name, func(t *testing.T) {
			r := sample.rig(t)
			r.exec(statistics.early)
			r.warm()
			r.exec(ballastSQL + statistics.late)
			found := r.heavyQueries()
			found["the appends and changes"], found["a node's start, booking and turn"] = r.heavy(r.change), r.heavy(r.serve)
			for what, counts := range found {
				if len(counts) > 0 {
					t.Errorf("%s read %v", what, counts)
				}
			}
		})
	}
	t.Run("the loss of any index shows", func(t *testing.T) {
		r := sample.rig(t)
		r.expectEveryViewGuarded()
		r.exec(ballastSQL)
		// The last two serve statements that only a node runs.
		for _, index := range cliSQL(t, r.config.Database, `
			select indexrelid::regclass::text from pg_index join pg_stat_user_indexes using (indexrelid)
			where not indisunique and indexrelname not in ('events_schema_idx', 'nonces_expires_idx')`) {
			definition := cliSQL(t, r.config.Database, "select pg_get_indexdef('"+index+"'::regclass)")[0]
			r.exec("drop index " + index)
			if !slices.ContainsFunc(r.queries(), func(query planQuery) bool { return len(r.heavy(func() { r.run(query) })) > 0 }) {
				t.Errorf("no query misses %s", index)
			}
			r.exec(definition)
		}
		r.disconnect()
		r.exec("drop index countersign.events_schema_idx, countersign.nonces_expires_idx")
		if counts := r.heavy(r.serve); counts["events"] == 0 || counts["nonces"] == 0 {
			t.Errorf("without two indexes, a node read only %v", counts)
		}
	})
}

// serve takes a node through its start, a booking, a turn and its stop.
func (r *planRig) serve() {
	node := r.config.Start(r.t)
	defer r.disconnect()
	defer node.Stop()
	patient := node.User(kioskSecret, contracts.TokenRequest{User: "patient-2", DeviceID: "kiosk-1"})
	expectState(r.t, book(r.t, patient, slot(2)), contracts.StateSucceeded)
	sseTalk(r.t, patient, sseConverse(r.t, patient, "talker"), contracts.TurnRequest{Text: "Hello"})
}
