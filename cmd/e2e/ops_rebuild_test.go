package e2e

import (
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

// viewRows returns the rows of the tables that only the log decides, once they have caught up.
func (s *site) viewRows(t *testing.T, database string) []string {
	t.Helper()
	harness.Must(s.As(operatorSecret).Traces(t.Context(), contracts.TraceFilter{}, contracts.Page{}))(t)
	return cliSQL(t, database, `
		select t::text from countersign.activity t union all select t::text from countersign.model_usage t
		union all select t::text from countersign.command_usage t union all select t::text from countersign.progress t order by 1`)
}

func awaitRebuild(t testing.TB, admin contracts.Client) (r contracts.Rebuild) {
	t.Helper()
	harness.Eventually(t, "the rebuild has ended", func() bool {
		r = harness.Must(admin.Rebuild(t.Context()))(t)
		return !r.State.Running()
	})
	if r.State != contracts.RebuildDone {
		t.Fatalf("the rebuild is %+v", r)
	}
	return r
}

func TestOPS07_ARebuildUnderLoadEqualsTheLiveTablesAndInterruptsNothing(t *testing.T) {
	t.Parallel()
	s := ssePlan(t, sseOrigin)
	const lapses = `    call: {http: {url: "${DOWNSTREAM}/grace"}}`
	s.config.Catalog, s.config.NATS = edited(t, s.config.Catalog, lapses, "    confirmWithin: 500ms\n"+lapses), harness.NewNATS(t).URL
	planRoles(t, &s.config).setUp()
	s.Node = s.config.Start(t)
	nodes := []*site{s.site, s.peer(t)}
	talking := s.begin(t, s.patient("talker"), "talker", sseFormats[0])
	talking.say("Half ")
	var (
		loaded    atomic.Bool
		rebuilder sync.WaitGroup
	)
	rebuilder.Go(func() {
		for last := false; !last; {
			last = loaded.Load()
			together(2, func(i int) { harness.Must(nodes[i].As(adminSecret).StartRebuild(t.Context()))(t) })
			if r := awaitRebuild(t, s.As(adminSecret)); r.Compared == 0 || r.Missing+r.Extra+r.Wrong > 0 {
				t.Errorf("the rebuilt tables differ from the live ones: %+v", r)
			}
		}
	})
	defer rebuilder.Wait()
	defer loaded.Store(true)
	lapsing := prepare(t, s.User(foreignSecret, contracts.TokenRequest{User: "p"}), "book", slot(1))
	together(3, func(i int) {
		user := nodes[i%2].patient(slot(i))
		for n := range 20 {
			book(t, user, slot(n))
			listed := harness.Must(user.Commands(t.Context(), contracts.StateSucceeded, contracts.Page{Limit: 100}))(t).Items
			if gateExpect(t, "the commands listed", len(listed), n+1); n%5 == 0 {
				sseTalk(t, user, sseConverse(t, user, "desk"), contracts.TurnRequest{Text: s.search()})
			}
		}
	})
	harness.Eventually(t, "the sweep has ended a command that nobody asked after", func() bool {
		return slices.Contains(typesOf(stepsOf(t, s.As(foreignSecret), lapsing.TraceID)), "command.expired")
	})
	talking.say("an answer.")
	talking.finish()
}

func TestOPS07_ARebuildRepairsDamageAndOutlivesACrash(t *testing.T) {
	t.Parallel()
	s := ssePlan(t, sseOrigin)
	s.Node = s.config.Start(t)
	patient, database := s.patient("patient-1"), s.config.Database
	for n := range 3 {
		book(t, patient, slot(n))
	}
	gateAsk(t, patient, "talker", "Hello").expect(t, "", "Noted.")
	waiting := prepare(t, patient, "book", slot(3))
	expectProblem(t, errorOf(s.As(operatorSecret).StartRebuild(t.Context())), contracts.CodeForbidden)
	deadlines := func() []string { return cliSQL(t, database, "select t::text from countersign.deadlines t order by 1") }
	want, wantDeadlines := s.viewRows(t, database), deadlines()
	// The extra rows span several chunks.
	const damage = `
		delete from countersign.activity where position = 2;
		update countersign.activity set state = 'FAILED' where position = 6;
		insert into countersign.activity
		select at, position, last_position, gen_random_uuid(), stream, subject, user_ref, tenant, client, device, type, tool, state, workspace, agent
		from countersign.activity, generate_series(1, 9000) where position = 10;
		update countersign.model_usage set input_tokens = 77, position = 1e9;
		delete from countersign.command_usage;
		update countersign.deadlines set stream = gen_random_uuid();
		update countersign.checkpoints set position = 1e9 where follower = 'views'`
	runSQL(t, database, damage)
	quarters := len(cliSQL(t, database, `
		select distinct date_bin('15 minutes', at, 'epoch')::text from countersign.events where type in ('command.prepared', 'command.claimed')`))
	cliExpectText(t, cliSucceeds(t, nil, cliAt(s.Node, adminSecret, "rebuild")...), "Rows repaired: "+asText(t, 2+quarters)+" missing, 9001 extra, 2 wrong.")
	regExpectSame(t, "the rows", s.viewRows(t, database), want)
	regExpectSame(t, "the deadlines", deadlines(), wantDeadlines)
	expectMentions(t, asText(t, wantDeadlines), waiting.CommandID)

	// A lock holds the next rebuild in the middle. Its node is killed there, and the copies are emptied as by a crash of Postgres.
	runSQL(t, database, damage)
	holder := harness.Connect(t, database)
	harness.Must(holder.Exec(t.Context(), "begin; lock countersign.model_usage in share mode"))(t)
	first := harness.Must(s.As(adminSecret).StartRebuild(t.Context()))(t)
	harness.Eventually(t, "the rebuild is under way", func() bool { return harness.Must(s.As(adminSecret).Rebuild(t.Context()))(t).Extra > 9000 })
	if second := harness.Must(s.As(adminSecret).StartRebuild(t.Context()))(t); second.State != contracts.RebuildRepairing || !second.StartedAt.Equal(first.StartedAt) {
		t.Errorf("a second request gave %+v, and not the progress of %+v", second, first)
	}
	s.Kill()
	harness.Check(t, holder.Close(t.Context()))
	for _, table := range cliSQL(t, database, "select oid::regclass::text from pg_class where relpersistence = 'u' and relkind = 'r'") {
		runSQL(t, database, "truncate "+table)
	}
	s.Node = s.config.Start(t)
	awaitRebuild(t, s.As(adminSecret))
	regExpectSame(t, "the rows", s.viewRows(t, database), want)
	regExpectSame(t, "what is left of the copies", cliSQL(t, database, "select count(*)::text from countersign.rebuilt_activity"), []string{"0"})
}
