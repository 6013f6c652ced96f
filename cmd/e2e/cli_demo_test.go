package e2e

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/adapters/hospital"
	"github.com/countersign-engine/countersign/adapters/localpg/pgtest"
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
