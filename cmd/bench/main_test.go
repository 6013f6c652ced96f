package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"
)

// TestMain lets the test binary be started again as a peer.
func TestMain(m *testing.M) {
	if _, isPeer := os.LookupEnv(peerVariable); isPeer {
		main()
		return
	}
	m.Run()
}

func TestRiverSmoke(t *testing.T) {
	var report strings.Builder
	args := strings.Fields("--systems river --clients 4 --rounds 1 --duration 100ms")
	if err := run(t.Context(), args, &report, t.Output()); err != nil {
		t.Fatal(err)
	}
	if got := report.String(); !strings.Contains(got, "| river | ") || runtime.GOOS == "linux" && strings.Contains(got, "n/a") {
		t.Errorf("the report is:\n%s", got)
	}
}

func TestRunFailsOnAFalseResult(t *testing.T) {
	for state, want := range map[string]string{"UNKNOWN": "did not succeed", stateSucceeded: "received 0 writes"} {
		t.Run(state, func(t *testing.T) {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/v2/commands" {
					w.WriteHeader(http.StatusCreated)
				}
				_, _ = io.WriteString(w, `{"commandId":"c","digest":"d","state":"`+state+`"}`)
			}))
			defer server.Close()
			in := &instance{
				system: countersignSystem, clients: 2, addr: server.Listener.Addr().String(),
				stub: &stub{}, tokens: make([]string, subjects),
			}
			_, _, err := in.drive(t.Context(), time.Millisecond)
			if err == nil {
				err = in.checkWrites()
			}
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		})
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	for _, args := range []string{
		"--rounds 0", "--duration 1h", "--clients 1,none", "--systems abacus", "stray",
		"--systems river --min-ratio 2", "--systems river --profile cpu.pprof",
	} {
		if _, err := parseOptions(strings.Fields(args), io.Discard); err == nil {
			t.Errorf("%s was accepted", args)
		}
	}
}

func TestRiverIsTheBaselineWhereverItIsListed(t *testing.T) {
	chosen, err := parseSystems("river,countersign")
	if err != nil || chosen[1].name != "river" {
		t.Errorf("got %v, %v", chosen, err)
	}
}
