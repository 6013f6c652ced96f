// Package harness runs the engine as real processes, on real Postgres and NATS, for tests.
package harness

import (
	"flag"
	"os"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/adapters/localpg/pgtest"
	"github.com/countersign-engine/countersign/cmd/internal/cli"
)

// asCommand makes a test binary act as countersign. So a process is built from the code under test,
// with the race detector if the tests have it.
const asCommand = "HARNESS_AS_COUNTERSIGN"

// maxParallel keeps all the nodes within the connections that one Postgres allows.
const maxParallel = 8

// Patience bounds every wait. It is far above what anything should take, since no test measures speed.
const Patience = 60 * time.Second

// Main is the whole of TestMain.
func Main(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		cli.Main()
		os.Exit(0)
	}
	// These tests spend most of their time waiting, so more run at once than there are cores. The flag still overrides.
	_ = flag.Set("test.parallel", strconv.Itoa(min(3*runtime.GOMAXPROCS(0), maxParallel)))
	os.Exit(pgtest.Main(m))
}

// Must returns the value of a call that the test needs to succeed: Must(f())(t).
func Must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		Check(t, err)
		return value
	}
}

// Check ends the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually waits until the condition holds.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for began := time.Now(); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Since(began) > Patience {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
