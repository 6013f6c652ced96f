package e2e

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/adapters/provider/providertest"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

const rulesFile = "../../docs/deploy/prometheus-rules.yaml"

// metricSum adds up the series of a metric that have all these labels. It is -1 if there is none.
func metricSum(t *testing.T, page, name string, labels ...string) float64 {
	t.Helper()
	sum, found := 0.0, false
series:
	for _, match := range regexp.MustCompile(`(?m)^countersign_`+name+`(\{.*\})? (\S+)$`).FindAllStringSubmatch(page, -1) {
		for _, label := range labels {
			if !strings.Contains(match[1], label) {
				continue series
			}
		}
		sum, found = sum+harness.Must(strconv.ParseFloat(match[2], 64))(t), true
	}
	if !found {
		return -1
	}
	return sum
}

// scrape returns the metrics once the ledger has every attempt.
func (s *meteredSite) scrape(t *testing.T) (page string) {
	t.Helper()
	harness.Eventually(t, "the ledger has every attempt", func() bool {
		page = getText(t, s.URL+"/metrics")
		return metricSum(t, page, "ledger_lag_seconds_count") == metricSum(t, page, "events_total", `"model.reserved"`)
	})
	return page
}

func TestMetricsMeasureTurnsAndHoldAllThatTheRulesAndDocsName(t *testing.T) {
	t.Parallel()
	s := meteredPlan(t)
	s.Node = s.config.Start(t)
	patient := s.patient("patient-1")
	s.turn(t, patient, "talker", s.script(func(_ *providertest.Request, w *providertest.Writer) {
		time.Sleep(300 * time.Millisecond)
		w.Text(strings.Repeat("long ", 300))
		w.Usage(1_000_000, 500_000)
	}))
	for range 2 {
		s.turn(t, patient, "talker", s.script(func(_ *providertest.Request, w *providertest.Writer) {
			w.Text("Half")
			w.End()
		}))
	}
	s.turn(t, patient, "talker", "Anybody there?")
	expectProblem(t, errorOf(patient.Usage(t.Context(), contracts.UsageFilter{})), contracts.CodeForbidden)

	page, ours := s.scrape(t), `model="small"`
	for _, m := range []struct {
		want   float64
		name   string
		labels []string
	}{
		{4, "admission_seconds_count", []string{ours, `region="east"`, `code="OK"`}},
		{1, "denials_total", []string{`"FORBIDDEN"`}},
		{4, "first_frame_seconds_count", []string{ours, `"engine"`}},
		{0, "first_frame_seconds_bucket", []string{`"medium"`, `"provider"`, `le="0.25"`}},
		{0, "model_first_token_seconds_bucket", []string{`"medium"`, `le="0.25"`}},
		{3, "model_longest_gap_seconds_count", nil},
		{4, "turn_seconds_count", nil},
		{3, "turns_total", []string{`"FAILED"`}},
		{2, "partial_turns_total", nil},
		{0, "orphaned_turns_total", nil},
		{2, "model_attempts_total", []string{`"PROVIDER_BROKEN_STREAM"`}},
		{500_000, "model_tokens_total", []string{`"output"`, `estimated="false"`}},
		{1, "model_open_circuits", []string{ours}},
		{1, "model_client_lookups_total", []string{`"built"`}},
		{1, "model_clients", nil},
	} {
		if got := metricSum(t, page, m.name, m.labels...); got != m.want {
			t.Errorf("%s%v is %v, want %v", m.name, m.labels, got, m.want)
		}
	}
	part := func(name string) float64 { return metricSum(t, page, "first_frame_seconds_sum", `"medium"`, name) }
	if cost, rest := metricSum(t, page, "model_cost_total", `"CNY"`), part("total")-part("provider")-part("engine"); cost < 0.2 || cost > 0.21 || rest*rest > 1e-9 {
		t.Errorf("the cost is %v, and %v s of the first frame are nobody's", cost, rest)
	}

	named := regexp.MustCompile(`countersign_(\w+)(?:\{le=~?("[^"|]+))?`).FindAllStringSubmatch(string(harness.Must(os.ReadFile(rulesFile))(t)), -1)
	for _, name := range named {
		var bucket []string
		if name[2] != "" {
			bucket = []string{"le=" + name[2] + `"`}
		}
		if metricSum(t, page, name[1], bucket...) < 0 {
			t.Errorf("the rules name %s%v, which the node lacks", name[1], bucket)
		}
	}
	if len(named) < 10 {
		t.Errorf("found only %q in the rules", named)
	}
	docs := harness.Must(os.ReadFile("../../docs/operations/monitoring.md"))(t)
	for _, name := range regexp.MustCompile(`(?m)^# TYPE countersign_(\w+)`).FindAllStringSubmatch(page, -1) {
		if !strings.Contains(string(docs), "`"+name[1]+"`") {
			t.Errorf("monitoring.md lacks %s", name[1])
		}
	}
}

func TestGATE13_LogsMetricsAndSpansHoldNoContent(t *testing.T) {
	t.Parallel()
	const marked = "canary"
	s := meteredPlan(t)
	s.config.Catalog = edited(t, s.config.Catalog, "failures: 2", "failures: 100", "instructions: Answer., abandonAfter: 10m", "instructions: canary-instructions")
	spans := newCollector(t, s.site)
	s.Node = s.config.Start(t)
	patient := s.User(kioskSecret, contracts.TokenRequest{User: "canary-user", DeviceID: "canary-device", Attributes: json.RawMessage(`{"name":"canary-name"}`)})
	var traces []string
	talk := func(agent string, handler providertest.Handler) {
		input := "canary-prompt " + rand.Text()
		s.scripts.Store(input, handler)
		traces = append(traces, s.turn(t, patient, agent, input))
	}
	talk("talker", providertest.Say("canary-answer"))
	for _, raw := range []string{"data: canary-garbage\n\n", `data: {"error":{"message":"canary ` + sseModelKey + `","code":"canary"}}` + "\n\n"} {
		talk("talker", func(_ *providertest.Request, w *providertest.Writer) {
			w.Text("canary-half")
			w.Raw(raw)
			w.End()
		})
	}
	talk("talker", func(_ *providertest.Request, w *providertest.Writer) { w.Fail(http.StatusUnauthorized) })
	talk("desk", func(_ *providertest.Request, w *providertest.Writer) { w.Call("canary_tool", "canary{") })
	for _, status := range []int{http.StatusOK, http.StatusInternalServerError} {
		s.downstream.On("/find", harness.Answer(status, `{"slots":[{"slotId":"canary-slot","label":"canary-label"}]}`))
		talk("desk", func(_ *providertest.Request, w *providertest.Writer) { w.Call("find", `{"about":"canary-argument"}`) })
	}
	harness.Check(t, patient.ReportSteps(t.Context(), traces[0], contracts.ModelStep{Provider: "canary-provider", Model: "canary-model", Answer: "canary"}))
	expectProblem(t, errorOf(patient.Call(t.Context(), "canary-path", contracts.CallRequest{})), contracts.CodeForbidden)
	doubted := s.inDoubt(t, patient, `{"slotId":"canary-slot"}`)

	// The marks did pass through the engine, and each outlet did have something to say.
	expectMentions(t, asText(t, stepsOf(t, s.As(analystSecret), traces[0])), "canary-prompt", "canary-answer", "canary-instructions")
	page := s.scrape(t)
	s.Stop()
	for _, trace := range traces {
		spans.span(t, trace, "chat small")
	}
	spans.span(t, doubted.TraceID, "command")
	expectMentions(t, s.Stderr.String(), "a turn failed", "PROVIDER_UNAUTHORIZED")
	expectMentions(t, page, "PROVIDER_BROKEN_STREAM")
	for _, outlet := range []string{s.Stderr.String() + s.Stdout.String(), page, spans.received()} {
		expectSilentOn(t, outlet, marked, sseModelKey, kioskSecret, patient.Credential, collectorKey, s.model.URL)
	}
	expectSilentOn(t, page, "mercy", "kiosk")
}

func TestGATE13_RetrievalLeavesNoTextOrFileName(t *testing.T) {
	t.Parallel()
	s := planSite(t, knowledgeCatalog)
	spans := newCollector(t, s)
	s.Node = s.config.Start(t)
	editor, trace := s.As(operatorSecret), newTraceID()
	knowledgePut(t, editor, "canary-file.md", "The canary sings at eight.")
	expectProblem(t, errorOf(editor.PutDocument(t.Context(), "canary-bad.md", "canary\x00")), contracts.CodeInvalidArgument)
	found := harness.Must(knowledgeAsk(t, s.patient("patient-1"), "canary", contracts.InTrace(trace)))(t)
	expectMentions(t, asText(t, found), "canary-file.md", "canary sings")
	harness.Check(t, editor.DeleteDocument(t.Context(), "canary-file.md"))
	page := getText(t, s.URL+"/metrics")
	s.Stop()
	spans.span(t, trace, "execute_tool search")
	expectSilentOn(t, s.Stderr.String()+page+spans.received(), "canary")
}
