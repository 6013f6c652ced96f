package e2e

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/model"
	"github.com/countersign-engine/countersign/domain/money"
)

// gateLimits is a catalog in which a short turn reserves a little over 10,000 tokens, each of which costs a thousandth.
// Its day begins twelve hours from now, so that no test runs into another.
func gateLimits(tenant, workspace string) string {
	zone := fmt.Sprintf("Etc/GMT%+d", time.Now().UTC().Hour()-12)
	return "providers:" + gateProvider("main", "${MODEL_URL}", "price: {input: 1000, output: 1000}") + `
tenants: [{name: mercy, timeZone: ` + zone + `, ` + tenant + `}]
workspaces:
  - {name: default, tenant: mercy, parameters: {maxOutputTokens: 10000}, ` + workspace + `}
  - {name: other, tenant: mercy, parameters: {maxOutputTokens: 10000}}
agents:
  - {name: talker, tenant: mercy, tools: [find], abandonAfter: 10m}
  - name: desk
    tenant: mercy
    tools: [find]
    tasks: [{name: booking, search: find, candidates: {items: result.slots, id: item.slotId, label: item.label}, prepare: {tool: book, arguments: '{"slotId": item.slotId}'}}]
`
}

// race starts 24 turns at once on two nodes, and holds those that are admitted until all are decided. Each uses 10,000 tokens.
func (s *gateSite) race(t *testing.T, other *site, refusal contracts.Code, user func(i int) contracts.Client) (admitted int) {
	t.Helper()
	const rivals = 24
	hold, release := gateHold(0, 10_000)
	input, users, conversations := s.script(hold), make([]contracts.Client, rivals), make([]string, rivals)
	for i := range rivals {
		users[i] = []*site{s.site, other}[i%2].via(user(i))
		conversations[i] = sseConverse(t, users[i], "talker")
	}
	var refused atomic.Int32
	done := make(chan struct{})
	go func() {
		defer close(done)
		together(rivals, func(i int) {
			if hasCode(gateSay(t, users[i], conversations[i], input).refusal, refusal) {
				refused.Add(1)
			}
		})
	}()
	harness.Eventually(t, "every turn is admitted or refused", func() bool { return len(s.asked(input))+int(refused.Load()) == rivals })
	release()
	<-done
	return len(s.asked(input))
}

func TestGATE08_RacingNodesNeverPassALimit(t *testing.T) {
	t.Parallel()
	s := gateStart(t, gateLimits("", ""))
	other, one := s.peer(t), s.patient("p")
	same, each := func(int) contracts.Client { return one }, func(i int) contracts.Client { return s.patient(fmt.Sprint("p", i)) }
	// What each row admits is spent, and counts against the next.
	for _, limit := range []struct {
		tenant, workspace string
		user              func(int) contracts.Client
		code              contracts.Code
		admitted          int
	}{
		{"budget: {day: {tokens: 55000}}", "", same, contracts.CodeBudgetExceeded, 5},
		{"budget: {month: {tokens: 85000}}", "", same, contracts.CodeBudgetExceeded, 3},
		{"budget: {day: {cost: 105}}", "", same, contracts.CodeBudgetExceeded, 2},
		{"budget: {month: {cost: 145.5}}", "", same, contracts.CodeBudgetExceeded, 4},
		{"", "concurrency: 6", same, contracts.CodeRateLimited, 6},
		{"", "concurrency: 6", same, contracts.CodeRateLimited, 6},
		{"userRate: {perMinute: 1, burst: 3}", "", same, contracts.CodeRateLimited, 3},
		{"userRate: {perMinute: 1}", "rate: {perMinute: 1, burst: 7}", each, contracts.CodeRateLimited, 7},
		{"rate: {perMinute: 1, burst: 2}", "", each, contracts.CodeRateLimited, 2},
	} {
		s.publish(t, usualCatalog+gateLimits(limit.tenant, limit.workspace))
		gateExpect(t, "turns admitted under "+limit.tenant+limit.workspace, s.race(t, other, limit.code, limit.user), limit.admitted)
	}
	refusal := ssePost(t, one, sseEvents, sseConverse(t, one, "talker"), rand.Text(), contracts.TurnRequest{Text: "Hello"})
	if wait, _ := strconv.Atoi(refusal.header.Get("Retry-After")); refusal.status != http.StatusTooManyRequests || wait < 2 || wait > 60 {
		t.Errorf("the refusal was %+v", refusal.answer())
	}
	s.publish(t, usualCatalog+gateLimits("", "rate: {perMinute: 1, burst: 7}"))
	gateAsk(t, s.member("p", "other"), "talker", "Hello").expect(t, "", "Noted.")
}

func TestGATE08_ATurnIsBoundedAndAUserCanStillConfirm(t *testing.T) {
	t.Parallel()
	s := gateStart(t, gateLimits("", "maxTurnTokens: 20000"))
	user := s.patient("p")
	talk := sseConverse(t, user, "talker")
	expectProblem(t, gateSay(t, user, talk, strings.Repeat("long ", 2000)).refusal, contracts.CodeTooLarge)
	for range 4 {
		gateSay(t, user, talk, strings.Repeat("long ", 1000)).expect(t, "", "Noted.")
	}
	greedy := s.script(func(_ *gateRequest, w *gateWriter) { w.Call("find", `{}`); w.Usage(500, 10_000) })
	gateSay(t, user, talk, greedy).expect(t, string(contracts.CodeTooLarge), "")
	gateExpect(t, "provider calls", len(s.model.Requests()), 5)

	booking := sseConverse(t, user, "desk")
	sseTalk(t, user, booking, contracts.TurnRequest{Text: s.search()})
	s.publish(t, usualCatalog+gateLimits("budget: {day: {tokens: 25000}}", ""))
	gateAsk(t, user, "talker", greedy).expect(t, string(contracts.CodeBudgetExceeded), "")
	expectProblem(t, gateSay(t, user, booking, "Anything else?").refusal, contracts.CodeBudgetExceeded)
	prepared := sseTalk(t, user, booking, contracts.TurnRequest{Text: "the second one"}).Commands[0]
	sseTalk(t, user, booking, contracts.TurnRequest{Text: "confirm", Seen: &contracts.Seen{Digest: prepared.Digest}})
	s.expectWrites(t, "/book", 1)
}

func TestGATE09_AnAttemptIsChargedOnceAfterReplayCancelOrCrash(t *testing.T) {
	t.Parallel()
	s := gateStart(t, gateLimits("", "concurrency: 1"))
	user := s.patient("p")
	expectOne := func(turn *sseTurn, code model.Code, estimated bool) model.Usage {
		t.Helper()
		harness.Eventually(t, "the attempt is in the ledger", func() bool { return len(s.attempts(t, turn.trace)) > 0 })
		attempts := s.attempts(t, turn.trace)
		gateExpect(t, "the ledger", fmt.Sprint(len(attempts), attempts[0].Code, attempts[0].Estimated), fmt.Sprint(1, code, estimated))
		gateExpect(t, "the cost", attempts[0].Cost, money.Amount(attempts[0].Usage.Total())*money.Unit/1000)
		return attempts[0].Usage
	}
	replayed := s.begin(t, user, "talker", sseEvents)
	replayed.say("Hello.")
	replayed.finish()
	replayed.post(t, user, sseEvents).all()
	gateExpect(t, "the usage", expectOne(replayed, "", false), model.Usage{InputTokens: 12, OutputTokens: 7})

	cancelled := s.begin(t, user, "talker", sseEvents)
	cancelled.say("四个汉字 and 12 more")
	harness.Must(user.CancelTurn(t.Context(), cancelled.id))(t)
	gateExpect(t, "the estimate", expectOne(cancelled, model.Stopped, true).OutputTokens, 4+3)

	crashed := s.begin(t, user, "talker", sseEvents)
	s.Kill()
	s.Node = s.config.Start(t)
	gateExpect(t, "what a crash is charged", expectOne(crashed, model.Orphaned, true).OutputTokens, 10_000)
	gateAsk(t, s.via(user), "talker", "Is its place free again?").expect(t, "", "Noted.")
	harness.Eventually(t, "the orphaned turn is counted", func() bool { return sseGauge(t, s.Node, "countersign_orphaned_turns_total") == 1 })
	s.expectBudgetsMatchLedger(t)
}

// expectBudgetsMatchLedger is for a site with no call in flight.
func (s *gateSite) expectBudgetsMatchLedger(t *testing.T) {
	t.Helper()
	report := harness.Must(s.As(operatorSecret).Usage(t.Context(), contracts.UsageFilter{By: []string{"day"}}))(t)
	today, budget := report.Models[len(report.Models)-1], report.Budgets[0]
	gateExpect(t, "what the day's budget has spent", fmt.Sprintln(budget.Tokens, budget.Cost), fmt.Sprintln(today.InputTokens+today.OutputTokens, today.Cost))
}
