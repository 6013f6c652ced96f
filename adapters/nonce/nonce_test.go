package nonce

import (
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/adapters/localpg/pgtest"
	"github.com/countersign-engine/countersign/eventstore"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func TestPruningForgetsOnlyWhatNoNodeCouldStillAccept(t *testing.T) {
	t.Parallel()
	store, err := eventstore.Open(t.Context(), eventstore.Config{URL: pgtest.Database(t), KeyRing: filepath.Join(t.TempDir(), "keyring.json")})
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	table, err := Open(t.Context(), store, slog.Default())
	if err != nil {
		t.Fatal(err)
	}
	expectFresh := func(id byte, left time.Duration, want bool) {
		t.Helper()
		if fresh, err := table.Spend(t.Context(), uuid.UUID{id}, time.Now().Add(left)); err != nil || fresh != want {
			t.Errorf("with %v left: fresh = %t, %v", left, fresh, err)
		}
	}
	lives := []time.Duration{-grace - time.Second, -time.Second, time.Minute}
	for i, left := range lives {
		expectFresh(byte(i), left, true)
		expectFresh(byte(i), left, false)
	}
	if pruned, err := table.prune(t.Context()); err != nil || pruned != 1 {
		t.Errorf("pruned %d, %v", pruned, err)
	}
	for i, left := range lives {
		expectFresh(byte(i), left, i == 0)
	}
}
