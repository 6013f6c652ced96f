package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"
)

// TestMain lets the test binary be started again as a child.
func TestMain(m *testing.M) {
	if _, isChild := os.LookupEnv(childVariable); isChild {
		main()
		return
	}
	subjects = 8
	m.Run()
}

func TestARepeatedWriteDoesNotMakeUpForALostOne(t *testing.T) {
	in := &instance{stub: &stub{}}
	in.commands.Store(2)
	in.stub.record([]byte(`{"slotId":"slot-1"}`))
	in.stub.record([]byte(`{"slotId": "slot-1"}`))
	if err := in.checkWrites(); err == nil || !strings.Contains(err.Error(), "2 writes, 1 of them distinct") {
		t.Errorf("got %v", err)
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
				system: engineSystem(l2), clients: 2, addr: server.Listener.Addr().String(),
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
		"--rounds 0", "--clients 1,none", "--systems abacus", "--levels L3", "stray", "--systems river --min-ratio 2", "ab", "mcp --duration 0s",
		"slow --delay 0s", "log --writers 0",
	} {
		if _, _, err := parse(strings.Fields(args)); err == nil {
			t.Errorf("%s was accepted", args)
		}
	}
}
