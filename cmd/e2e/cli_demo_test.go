package e2e

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/adapters/hospital"
	"github.com/countersign-engine/countersign/adapters/localpg/pgtest"
	"github.com/countersign-engine/countersign/adapters/provider/providertest"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func cliDemo(t *testing.T, data, mode string) *harness.Process {
	return harness.Launch(t, nil, "demo", mode, "--data", data, "--listen", "127.0.0.1:0")
}

func TestCLI_DemoOnceBooksAndSettles(t *testing.T) {
	t.Parallel()
	data := pgtest.Dir(t)
	demo := cliDemo(t, data, "--once")
	if code := demo.Wait(); code != 0 || demo.Stderr.String() != "" {
		t.Fatalf("it exited with %d", code)
	}
	cliExpectText(t, demo.Stdout.String(),
		"rule-based stand-in", "dropped after frame 2", "  2. Dr. Bravo", "Dr. Bravo treats", "Please confirm: an appointment", "All done.",
		"said: I'd like", "call: find_slots {", "answer: I found some", "tokens=", "task=registration", "spoken: Here is what I found.",
		"L1 hold_slot   SUCCEEDED", "L2 book        PREPARED", "L2 book        UNKNOWN", "command.doubted", "SUCCEEDED source=status",
		"2 booking requests for 2 confirmed bookings")
	startupExpectNoPostgres(t, data)

	// The demo may use its own folder again, until a real installation has taken it over.
	again := cliDemo(t, data, "--json")
	cliAwaitLine(t, again)
	again.Stop()
	harness.Config{Catalog: usualCatalog, Env: []string{"DOWNSTREAM=" + harness.NewDownstream(t).URL}, Data: data}.Start(t).Stop()
	cliFails(t, cliDemo(t, data, "--once"), 1, "real installation")
}

func chatDemoWith(t *testing.T, fake *providertest.Server, key string, args ...string) *harness.Process {
	return harness.Launch(t, []string{"COUNTERSIGN_MODEL_KEY=" + key},
		append([]string{"demo", "--data", pgtest.Dir(t), "--listen", "127.0.0.1:0", "--model-url", fake.URL, "--model", "small"}, args...)...)
}

func TestCLI_DemoTakesAnyModelsWordingAndThenServesAChat(t *testing.T) {
	t.Parallel()
	search := func(criteria string) providertest.Handler {
		return func(_ *providertest.Request, w *providertest.Writer) { w.Call("find_slots", criteria) }
	}
	// It asks back, searches without a word, and answers the side question with another search.
	fake := providertest.OpenAI(t, providertest.Script(
		providertest.Say("Morning ", "or afternoon?\x1b[2J"), search(`{"department":"respiratory"}`), providertest.Say(),
		search(`{"department":"respiratory","title":"chief"}`), providertest.Say("Lungs, mostly.")))
	demo := chatDemoWith(t, fake, "a-key-from-the-variable")
	harness.Eventually(t, "it says how to chat", func() bool { return demo.Exited() || strings.Contains(demo.Stdout.String(), "countersign chat --user") })
	shown := demo.Stdout.String()
	cliExpectText(t, shown, "The model is small, at 127.0.0.1.", "dropped after frame 2", "2 booking requests for 2 confirmed bookings")
	if asked := fake.Requests()[0]; strings.Contains(shown, "stand-in") || asked.Model != "small" || asked.Header.Get("Authorization") != "Bearer a-key-from-the-variable" {
		t.Errorf("it asked for %s with %v", asked.Model, asked.Header)
	}
	terminalExpectLinks(t, shown)
	_, exported, _ := strings.Cut(shown, "export ")
	env := strings.Fields(exported)[:2]
	cliExpectText(t, cliSucceeds(t, env, "chat", "--user", "patient-2"), "Talking to registration")
	firstTurn := regexp.MustCompile(`first turn, (\w+)`).FindStringSubmatch(shown)[1]
	cliExpectText(t, cliSucceeds(t, env, "trace", firstTurn), "model=small", "related trace: ")
}

func TestCLI_DemoOnceFailsWithItsModel(t *testing.T) {
	t.Parallel()
	fake := providertest.OpenAI(t, providertest.Say("I never search."))
	for key, want := range map[string]string{providertest.WrongKey: "PROVIDER_UNAUTHORIZED", "": "check that it can call tools"} {
		demo := chatDemoWith(t, fake, key, "--once")
		if code := demo.Wait(); code != 1 {
			t.Errorf("it exited with %d", code)
		}
		cliExpectText(t, demo.Stderr.String(), want)
	}
	cliFails(t, chatDemoWith(t, fake, "", "--model="), 2, "--model-url and --model go together")
	cliFails(t, chatDemoWith(t, fake, "", "--model-url", strings.TrimPrefix(fake.URL, "http://")), 2, "--model-url must be")
}

func cliAwaitLine(t *testing.T, p *harness.Process) string {
	t.Helper()
	harness.Eventually(t, "it has printed a line", func() bool { return p.Exited() || strings.HasSuffix(p.Stdout.String(), "\n") })
	if p.Exited() {
		t.Fatal("it has exited")
	}
	return p.Stdout.String()
}

func TestCLI_DemoJSONPrintsOneLineAndServes(t *testing.T) {
	t.Parallel()
	demo := cliDemo(t, pgtest.Dir(t), "--json")
	line := cliAwaitLine(t, demo)
	var at map[string]string
	if harness.Check(t, json.Unmarshal([]byte(line), &at)); len(at) != 3 {
		t.Fatalf("it printed %s", line)
	}
	ledger := func() string { return strings.TrimSpace(getText(t, at["hospitalUrl"]+"/ledger")) }
	if got := ledger(); got != "[]" {
		t.Errorf("the ledger begins as %s", got)
	}

	kiosk := contracts.Client{URL: at["url"], Credential: at["clientSecret"]}
	patient := kiosk.As(harness.Must(kiosk.MintToken(t.Context(), contracts.TokenRequest{User: "patient-7"}))(t).Token)
	var found hospital.FindSlotsAnswer
	harness.Check(t, json.Unmarshal(harness.Must(patient.Call(t.Context(), "find_slots", contracts.CallRequest{}))(t).Result, &found))
	slot := found.Slots[0].SlotID
	expectState(t, prepare(t, patient, "hold_slot", `{"slotId":"`+slot+`"}`), contracts.StateSucceeded)
	cliExpectText(t, ledger(), `"operation":"hold"`, `"patient":"patient-7"`, `"slotId":"`+slot+`"`)

	if code := demo.Stop(); code != 0 || demo.Stdout.String() != line {
		t.Errorf("it exited with %d, having printed %q", code, demo.Stdout.String())
	}
}

func TestCLI_DemoRefusesARealInstallationsFolder(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	cliFails(t, cliDemo(t, s.config.Data, "--once"), 1, s.config.Data, "real installation")
	s.Stop()
	// A backup may well leave the lock out.
	harness.Check(t, os.Remove(filepath.Join(s.config.Data, "lock")))
	before := startupFiles(t, s.config.Data)
	cliFails(t, cliDemo(t, s.config.Data, "--once"), 1, s.config.Data, "real installation")
	if !maps.Equal(before, startupFiles(t, s.config.Data)) {
		t.Error("the folder has changed")
	}
}

func TestCLI_AnInterruptedDemoOnceIsNoSuccess(t *testing.T) {
	t.Parallel()
	data := pgtest.Dir(t)
	demo := cliDemo(t, data, "--once")
	startupAwaitFile(t, demo, filepath.Join(data, "postgres"))
	demo.Stop()
	cliFails(t, demo, 1, "interrupted")
	startupExpectNoPostgres(t, data)
}
