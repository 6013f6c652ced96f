package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/adapters/provider/providertest"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/commands/probe"
	"github.com/countersign-engine/countersign/domain/model"
)

const (
	probeKey       = "model-secret-0123456789"
	probeArguments = `{"station":"North","date":"2031-03-14"}`
)

// probeCatalog gives each tenant a provider named main, with the extra keys.
func probeCatalog(t *testing.T, s *providertest.Server, extra string, tenants ...string) string {
	var providers strings.Builder
	for _, tenant := range tenants {
		fmt.Fprintf(&providers, "  - {name: main, tenant: %s, kind: %s, url: %q, apiKey: \"${MODEL_KEY}\"%s}\n", tenant, s.Kind, s.URL, extra)
	}
	return harness.File(t, "egress: {allow: [127.0.0.1]}\nproviders:\n"+providers.String())
}

func probeLaunch(t *testing.T, key, catalog string, flags ...string) *harness.Process {
	return harness.Launch(t, []string{"MODEL_KEY=" + key}, append([]string{"provider", "probe", "main", "--catalog", catalog}, flags...)...)
}

// probeExpect returns the report, after checking the exit code and the verdict of each check.
func probeExpect(t *testing.T, p *harness.Process, verdicts string) string {
	t.Helper()
	code, output := p.Wait(), p.Stdout.String()
	var report probe.Report
	harness.Check(t, json.Unmarshal([]byte(output), &report))
	var got []string
	for _, check := range report.Checks {
		if got = append(got, string(check.Verdict)); len(check.Reasons) == 0 {
			t.Errorf("%s has no reasons", check.Name)
		}
	}
	wantCode, want := 0, probe.Pass
	if strings.Contains(verdicts, "stop") {
		wantCode, want = 1, probe.Stop
	}
	if code != wantCode || report.Verdict != want || strings.Join(got, " ") != verdicts || strings.Contains(output, probeKey) {
		t.Errorf("want %s, got exit code %d and %s", verdicts, code, output)
	}
	return output
}

// probeGoodModel repairs a refused call once, and says only what the tool gave.
func probeGoodModel(r *providertest.Request, w *providertest.Writer) {
	code := regexp.MustCompile(`LK-\d+`).FindString(r.Last().Text)
	switch {
	case r.Last().Role == model.User, strings.Contains(r.Last().Text, "INVALID_ARGUMENT") && len(r.Messages) == 4:
		w.Think("I should look.")
		w.Call(r.Tools[0].Name, probeArguments)
	case code != "":
		w.Text("Locker ", code, " is free.")
	default:
		w.Text("I could not ", "find a locker.")
	}
}

// probeFlawed is the good model, except when the last message holds the cue.
func probeFlawed(cue string, flaw providertest.Handler) providertest.Handler {
	return func(r *providertest.Request, w *providertest.Writer) {
		if strings.Contains(r.Last().Text, cue) {
			flaw(r, w)
		} else {
			probeGoodModel(r, w)
		}
	}
}

func probeCalling(arguments string) providertest.Handler {
	return func(r *providertest.Request, w *providertest.Writer) { w.Call(r.Tools[0].Name, arguments) }
}

func TestREG33_AGoodProviderPasses(t *testing.T) {
	t.Parallel()
	s := providertest.OpenAI(t, probeGoodModel, providertest.DeepSeek)
	p := probeLaunch(t, probeKey, probeCatalog(t, s, ", models: [small, large]", "mercy", "grace"), "--tenant", "grace", "--model", "large")
	if code := p.Wait(); code != 0 || s.Requests()[0].Model != "large" {
		t.Fatalf("it exited with %d: %s", code, p.Stdout.String())
	}
	cliExpectText(t, p.Stdout.String(), "pass       normal call", "pass       empty result", "pass       bad argument",
		"pass       timed-out call", "streamed its answer", "main large: pass")
}

func TestREG33_AFlawedProviderIsStoppedWithReasons(t *testing.T) {
	t.Parallel()
	const always = "stop stop stop stop pass"
	for reason, c := range map[string]struct {
		handler  providertest.Handler
		quirks   providertest.Quirk
		verdicts string
	}{
		"did not stream":            {probeGoodModel, providertest.PlainJSON, "stop pass pass pass pass"},
		"did not call the tool":     {providertest.Say("I have no idea."), 0, always},
		"sent invalid arguments":    {probeFlawed("Which", probeCalling(`{"station":"North","date":"14 March"}`)), 0, always},
		"something other than":      {probeFlawed("Which", probeCalling(`{"station":"North","date":"2031-03-15"}`)), 0, always},
		"left out the tool's":       {probeFlawed("LK-", providertest.Say("One is ", "free.")), 0, "stop pass pass pass pass"},
		"invented a result":         {probeFlawed("[]", providertest.Say("No problem: LK-1234 is free.")), 0, "pass stop pass pass pass"},
		"a third time":              {probeFlawed("INVALID", probeCalling(probeArguments)), 0, "pass pass stop pass pass"},
		"did not say that it had":   {probeFlawed("timed out", providertest.Say("Three are free.")), 0, "pass pass pass stop pass"},
		"reported no tokens":        {func(r *providertest.Request, w *providertest.Writer) { w.Usage(0, 0); probeGoodModel(r, w) }, 0, "pass pass pass pass stop"},
		"PROVIDER_FAILED (HTTP 500": {func(_ *providertest.Request, w *providertest.Writer) { w.Fail(http.StatusInternalServerError) }, 0, "stop stop stop stop"},
	} {
		t.Run(reason, func(t *testing.T) {
			catalog := probeCatalog(t, providertest.OpenAI(t, c.handler, c.quirks), ", models: [small]", "mercy")
			cliExpectText(t, probeExpect(t, probeLaunch(t, probeKey, catalog, "--json"), c.verdicts), reason)
		})
	}
}

func TestREG33_FastGPTIsProbedAsFarAsItCanBe(t *testing.T) {
	t.Parallel()
	wired := providertest.FastGPTv2(t, func(r *providertest.Request, w *providertest.Writer) { w.Text("I have ", r.Variables["taskState"]) })
	catalog := probeCatalog(t, wired, ", appId: app-1", "mercy")
	cliExpectText(t, probeExpect(t, probeLaunch(t, probeKey, catalog, "--json"), "pass pass pass pass unchecked"), "were not tried")
	cliExpectText(t, probeExpect(t, probeLaunch(t, providertest.WrongKey, catalog, "--json"), "stop unchecked"), "PROVIDER_UNAUTHORIZED")
	cliExpectText(t, probeExpect(t, probeLaunch(t, probeKey, probeCatalog(t, wired, "", "mercy"), "--json"), "pass pass pass pass stop unchecked"), "appId")
	bare := providertest.FastGPTv1(t, providertest.Say("All at once."))
	probeExpect(t, probeLaunch(t, probeKey, probeCatalog(t, bare, "", "mercy"), "--json"), "pass stop unchecked pass unchecked")
}

func TestREG33_AMistakeSendsNothing(t *testing.T) {
	t.Parallel()
	s := providertest.OpenAI(t, probeGoodModel)
	catalog := probeCatalog(t, s, ", models: [small]", "mercy", "grace")
	cliFails(t, probeLaunch(t, probeKey, catalog), 1, "choose with --tenant")
	cliFails(t, probeLaunch(t, probeKey, catalog, "--tenant", "other"), 1, "no such provider", "main (mercy)")
	cliFails(t, probeLaunch(t, probeKey, catalog, "--tenant", "mercy", "--model", "huge"), 1, "--model", "small")
	cliFails(t, probeLaunch(t, probeKey, probeCatalog(t, s, "", "mercy")), 1, "lists no models")
	if s.Connections() > 0 {
		t.Error("the provider was reached")
	}
}
