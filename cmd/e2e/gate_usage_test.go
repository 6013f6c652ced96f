package e2e

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/adapters/provider/providertest"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

const meteredProvider = "models: [small], region: east, retries: 0, circuit: {failures: 2, openFor: 1h}, price: {input: 0.1, output: 0.2}}"

// meteredSite is an installation whose model has a price, and whose tenant is always a day ahead of behind.
type meteredSite struct {
	*sseSite
	today, yesterday, behind string
}

// meteredPlan picks time zones in which midnight is at least an hour away. It leaves the node to be started.
func meteredPlan(t *testing.T) *meteredSite {
	t.Helper()
	s, ahead, now := &meteredSite{sseSite: ssePlan(t, sseOrigin)}, 14, time.Now().UTC()
	if hour := now.Hour(); hour == 9 || hour == 10 {
		ahead = 12
	}
	local := now.Add(time.Duration(ahead) * time.Hour)
	s.today, s.yesterday, s.behind = local.Format(time.DateOnly), local.AddDate(0, 0, -1).Format(time.DateOnly), fmt.Sprintf("Etc/GMT+%d", 24-ahead)
	s.config.Catalog = edited(t, s.config.Catalog, "models: [small]}", meteredProvider) +
		fmt.Sprintf("tenants: [{name: mercy, timeZone: Etc/GMT-%d, currency: CNY, budget: {month: {tokens: 9000000, cost: 12.5}}}]\n", ahead)
	return s
}

// turn runs one to its end, whatever that is, and returns its trace.
func (s *meteredSite) turn(t *testing.T, user contracts.Client, agent, input string) (traceID string) {
	t.Helper()
	traceID = newTraceID()
	for _, err := range user.StartTurn(t.Context(), sseConverse(t, user, agent), rand.Text(), contracts.TurnRequest{Text: input}, contracts.InTrace(traceID)) {
		harness.Check(t, err)
	}
	return traceID
}

func (s *meteredSite) counted(input, output int) string {
	return s.script(func(_ *providertest.Request, w *providertest.Writer) {
		w.Text("Yes.")
		w.Usage(input, output)
	})
}

func (s *meteredSite) usage(t *testing.T, secret string, filter contracts.UsageFilter) contracts.UsageReport {
	t.Helper()
	return harness.Must(s.As(secret).Usage(t.Context(), filter))(t)
}

func TestGATE09_ReportsCountEachAttemptAndCommandOnce(t *testing.T) {
	t.Parallel()
	s := meteredPlan(t)
	s.Node = s.config.Start(t)
	patient := s.patient("patient-1")
	s.turn(t, patient, "talker", s.counted(1_000_001, 3))
	s.turn(t, patient, "talker", s.script(func(_ *providertest.Request, w *providertest.Writer) { w.Fail(http.StatusUnauthorized) }))
	s.turn(t, patient, "talker", s.counted(2_000_000, 1))
	harness.Check(t, patient.ReportSteps(t.Context(), newTraceID(), contracts.ModelStep{Model: "small", Usage: contracts.Usage{InputTokens: 5}}))
	clerk := s.User(kioskSecret, contracts.TokenRequest{User: "patient-2", Workspace: "=门诊;+1"})
	waiting := prepare(t, clerk, "book", slot(1))
	prepare(t, clerk, "book", slot(2))
	prepare(t, patient, "hold", slot(3))
	book(t, s.User(foreignSecret, contracts.TokenRequest{User: "patient-3"}), slot(4))
	s.usage(t, operatorSecret, contracts.UsageFilter{}) // The claim below now falls in a later batch than its preparation.
	confirm(t, clerk, waiting)

	t.Run("the sums", func(t *testing.T) { s.expectSums(t) })
	t.Run("who may read", func(t *testing.T) { s.expectReach(t) })
	t.Run("the command line", func(t *testing.T) { s.expectPrinted(t) })
	t.Run("a bill", func(t *testing.T) { s.expectBillCompared(t) })
	t.Run("estimates, replay and rebuild", func(t *testing.T) {
		s.turn(t, patient, "talker", s.script(func(_ *providertest.Request, w *providertest.Writer) {
			w.Text("Half an ans")
			w.End()
		}))
		before := s.usage(t, adminSecret, contracts.UsageFilter{})
		if m := before.Models[0]; m.Attempts != 4 || m.EstimatedTokens == 0 || m.EstimatedCost == "0" || m.InputTokens+m.OutputTokens-m.EstimatedTokens != 3_000_005 {
			t.Errorf("the estimate is not kept apart in %+v", m)
		}
		runSQL(t, s.config.Database, "update countersign.checkpoints set position = 0")
		expectSame(t, s.usage(t, adminSecret, contracts.UsageFilter{}), before)
		runSQL(t, s.config.Database, "truncate countersign.model_usage, countersign.command_usage")
		cliSucceeds(t, nil, cliAt(s.Node, adminSecret, "rebuild")...)
		expectSame(t, s.usage(t, adminSecret, contracts.UsageFilter{}), before)
	})
}

func (s *meteredSite) expectSums(t *testing.T) {
	group := func(workspace string) contracts.UsageGroup {
		return contracts.UsageGroup{Day: s.today, Tenant: "mercy", Workspace: workspace}
	}
	report := s.usage(t, operatorSecret, contracts.UsageFilter{})
	expectSame(t, report.Models, []contracts.ModelUsage{{
		UsageGroup: group("default"), Model: "small", Attempts: 3, Failed: 1, InputTokens: 3_000_001, OutputTokens: 4,
		Cost: "0.3000009", EstimatedCost: "0", Currency: "CNY",
	}})
	byWorkspace := map[string]contracts.CommandUsage{}
	for _, row := range report.Commands {
		byWorkspace[row.Workspace] = row
	}
	expectSame(t, byWorkspace, map[string]contracts.CommandUsage{
		"=门诊;+1":  {UsageGroup: group("=门诊;+1"), Tool: "book", Prepared: 2, Executed: 1},
		"default": {UsageGroup: group("default"), Tool: "hold", Prepared: 1, Executed: 1},
	})
	expectSame(t, report.Budgets, []contracts.Budget{
		{Tenant: "mercy", Period: s.today, Tokens: 3_000_005, Cost: "0.3000009", Currency: "CNY"},
		{Tenant: "mercy", Period: s.today[:7], Tokens: 3_000_005, TokenLimit: 9_000_000, Cost: "0.3000009", CostLimit: "12.5", Currency: "CNY"},
	})
	for zone, rows := range map[string]int{"": 0, s.behind: 1} {
		if r := s.usage(t, operatorSecret, contracts.UsageFilter{From: s.yesterday, To: s.yesterday, TimeZone: zone, By: []string{"day"}}); len(r.Models) != rows || len(r.Commands) != rows {
			t.Errorf("yesterday in the zone %q has %+v", zone, r)
		}
	}
	expectSame(t, len(s.usage(t, operatorSecret, contracts.UsageFilter{Provider: "other"}).Models), 0)
}

func (s *meteredSite) expectReach(t *testing.T) {
	for secret, want := range map[string]string{adminSecret: "grace1 mercy3 ", analystSecret: "mercy3 ", foreignSecret: "grace1 "} {
		var got strings.Builder
		report := s.usage(t, secret, contracts.UsageFilter{From: s.yesterday, To: s.today, By: []string{"tenant"}})
		for _, row := range report.Commands {
			fmt.Fprint(&got, row.Tenant, row.Prepared, " ")
		}
		if expectSame(t, got.String(), want); secret == foreignSecret {
			expectSilentOn(t, asText(t, report), "mercy", "small")
		}
	}
	refused := func(secret string, filter contracts.UsageFilter, code contracts.Code) {
		expectProblem(t, errorOf(s.As(secret).Usage(t.Context(), filter)), code)
	}
	refused(kioskSecret, contracts.UsageFilter{}, contracts.CodeForbidden)
	refused(foreignSecret, contracts.UsageFilter{Tenant: "mercy"}, contracts.CodeForbidden)
	for _, filter := range []contracts.UsageFilter{
		{From: "04/01/2030"}, {From: s.today, To: s.yesterday}, {From: "2001-01-01"}, {By: []string{"user"}}, {TimeZone: "Mars"}, {Tenant: "nobody"}, {Provider: "\x00"},
	} {
		refused(adminSecret, filter, contracts.CodeInvalidArgument)
	}
}

func (s *meteredSite) printed(t *testing.T, args ...string) string {
	t.Helper()
	return cliSucceeds(t, nil, cliAt(s.Node, operatorSecret, append([]string{"usage"}, args...)...)...)
}

func (s *meteredSite) expectPrinted(t *testing.T) {
	cliExpectText(t, strings.Join(strings.Fields(s.printed(t)), " "),
		s.today+" mercy default small 3 1 3000001 4 0 0.3000009 0 CNY", "default hold 1 1", "3000005 9000000 0.3000009 12.5 CNY")
	expectSame(t, s.printed(t, "--csv", "--by", "provider,month"),
		"month,provider,attempts,failed,input_tokens,output_tokens,estimated_tokens,cost,estimated_cost,currency\n"+s.today[:7]+",main,3,1,3000001,4,0,0.3000009,0,CNY\n")
	expectMentions(t, s.printed(t, "--csv", "--only", "commands", "--by", "workspace"), "\uFEFFworkspace,prepared,executed\n", "\n'=门诊;'+1,2,1\n")
	var report contracts.UsageReport
	harness.Check(t, json.Unmarshal([]byte(s.printed(t, "--json")), &report))
	expectSame(t, report, s.usage(t, operatorSecret, contracts.UsageFilter{}))
}

func (s *meteredSite) expectBillCompared(t *testing.T) {
	const header = "\uFEFFDate,Model,Prompt Tokens,Cost\r\n\r\n"
	file := harness.File(t, header+s.today+",small,\"3,000,000\",¥0.25\r\n"+s.today+",SMALL,1,¥0.05\r\n"+s.yesterday+",@large,7,¥1\r\n")
	expectSame(t, s.printed(t, "--bill", file, "--csv"),
		"day,model,verdict,ledger_input,bill_input,input_difference,ledger_cost,bill_cost,cost_difference,estimated_tokens\n"+
			s.yesterday+",'@large,bill only,0,7,7,0,1,1,0\n"+s.today+",small,differs,3000001,3000001,0,0.3000009,0.3,-0.0000009,0\n")
	file = harness.File(t, header+s.yesterday+",other,3000001,0.3000009\n")
	cliExpectText(t, s.printed(t, "--bill", file, "--to", s.today), "bill only", "ledger only")
	cliExpectText(t, s.printed(t, "--bill", file, "--time-zone", s.behind, "--bill-model", "other=small", "--json"), `"model":"small","verdict":"same"`)
	file = harness.File(t, header+"01/02/2030,small,1,1\n")
	cliFails(t, harness.Launch(t, nil, cliAt(s.Node, operatorSecret, "usage", "--bill", file)...), 1, "line 3", "--bill-dates")
}
