package e2e

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/gofrs/flock"

	"github.com/countersign-engine/countersign/adapters/localpg/pgtest"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

// startupEmbeddedSite plans a site with nothing but its data folder.
func startupEmbeddedSite(t *testing.T) *site {
	downstream := harness.NewDownstream(t)
	return &site{downstream: downstream, config: harness.Config{Catalog: usualCatalog, Env: []string{"DOWNSTREAM=" + downstream.URL}, Data: pgtest.Dir(t)}}
}

func startupPostgresID(t *testing.T, data string) int {
	line, _, _ := strings.Cut(string(harness.Must(os.ReadFile(filepath.Join(data, "postgres/data/postmaster.pid")))(t)), "\n")
	return harness.Must(strconv.Atoi(line))(t)
}

// startupExpectNoPostgres rests on the lock that every process of the private server inherits.
func startupExpectNoPostgres(t *testing.T, data string) {
	t.Helper()
	lock := flock.New(filepath.Join(data, "postgres/running.lock"))
	defer lock.Close()
	harness.Eventually(t, "no process of Postgres is left", func() bool { return harness.Must(lock.TryLock())(t) })
}

func startupAwaitFile(t *testing.T, p *harness.Process, paths ...string) {
	t.Helper()
	harness.Eventually(t, paths[0]+" exists", func() bool {
		for _, path := range paths {
			if _, err := os.Stat(path); err == nil {
				return true
			}
		}
		return p.Exited()
	})
}

func TestStartup_TheEmbeddedDefaultsKeepData(t *testing.T) {
	t.Parallel()
	s := startupEmbeddedSite(t)
	s.Node = s.config.Start(t)
	token := s.patient("patient-1").Credential
	for i, end := range []func(){
		func() {
			if code := s.Stop(); code != 0 {
				t.Errorf("it exited with %d", code)
			}
			startupExpectNoPostgres(t, s.config.Data)
		},
		func() { s.Kill() },
	} {
		prepared := prepare(t, s.As(token), "book", `{"slotId":"s-`+strconv.Itoa(i)+`"}`)
		end()
		s.Node = s.config.Start(t)
		expectState(t, confirm(t, s.As(token), prepared), contracts.StateSucceeded)
	}
	s.expectWrites(t, "/book", 2)
	harness.Must(s.As(adminSecret).Verify(t.Context()))(t)
}

func TestStartup_ThePrivatePostgresOutlivesARivalAndItsOwnDeath(t *testing.T) {
	t.Parallel()
	s := startupEmbeddedSite(t)
	s.Node = s.config.Start(t)
	patient, first := s.patient("patient-1"), startupPostgresID(t, s.config.Data)
	prepared := prepare(t, patient, "book", `{"slotId":"s-1"}`)

	cliFails(t, s.config.Launch(t), 1, "is in use")
	if harness.Check(t, syscall.Kill(first, 0)); startupPostgresID(t, s.config.Data) != first {
		t.Fatal("the second start replaced the first one's Postgres")
	}

	harness.Check(t, syscall.Kill(first, syscall.SIGKILL))
	harness.Eventually(t, "another Postgres answers", func() bool {
		status, _ := os.ReadFile(filepath.Join(s.config.Data, "postgres/data/postmaster.pid"))
		if !strings.Contains(string(status), "\nready") || strings.HasPrefix(string(status), strconv.Itoa(first)+"\n") {
			return false
		}
		_, err := patient.Command(t.Context(), prepared.CommandID)
		return err == nil
	})
	// A connection to the old server may still be in a pool, and the same key makes it safe to ask again.
	harness.Eventually(t, "the command has succeeded", func() bool {
		c, _ := patient.Confirm(t.Context(), prepared.CommandID, "key-1", contracts.ConfirmRequest{Digest: prepared.Digest})
		return c.State == contracts.StateSucceeded
	})
	s.expectWrites(t, "/book", 1)
	if code := s.Stop(); code != 0 || !strings.Contains(s.Stderr.String(), "the private Postgres died") {
		t.Errorf("it exited with %d, or did not log the death", code)
	}
	startupExpectNoPostgres(t, s.config.Data)
}

func TestStartup_SIGTERMIsACleanStopAtAnyStage(t *testing.T) {
	t.Parallel()
	s := startupEmbeddedSite(t)
	in := func(name string) string { return filepath.Join(s.config.Data, name) }
	// A stage that passes unseen is followed by the key ring, which stays.
	for _, stage := range []string{"postgres/data.init/PG_VERSION", "postgres/data/postmaster.pid", "keyring.json"} {
		p := s.config.Launch(t)
		startupAwaitFile(t, p, in(stage), in("keyring.json"))
		if code := p.Stop(); code != 0 {
			t.Errorf("stopped at %s, it exited with %d", stage, code)
		}
		startupExpectNoPostgres(t, s.config.Data)
		if _, err := os.Stat(in("keyring.json")); err == nil {
			break
		}
	}
	s.Node = s.config.Start(t)
	expectState(t, prepare(t, s.patient("patient-1"), "hold", `{"slotId":"s-1"}`), contracts.StateSucceeded)
}
