package pgtest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/countersign-engine/countersign/adapters/localpg"
)

func TestMain(m *testing.M) { os.Exit(Main(m)) }

func TestParallelTestsGetSeparateDatabases(t *testing.T) {
	for range 6 {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			address := Database(t)
			check(t, execute(address, "CREATE TABLE only_one (id int)"))
			if execute(address, "CREATE TABLE only_one (id int)") == nil {
				t.Error("the table was not kept")
			}
		})
	}
}

func TestDatabaseAndDirEndWithTheirTest(t *testing.T) {
	var address, dir string
	t.Run("use", func(t *testing.T) {
		address, dir = Database(t), Dir(t)
		server, err := localpg.Start(t.Context(), filepath.Join(dir, "postgres"))
		check(t, err)
		check(t, server.Stop())
	})
	if execute(address, "SELECT 1") == nil {
		t.Error("the database is still there")
	}
	if _, err := os.Stat(dir); err == nil {
		t.Error("the folder is still there")
	}
}

func TestClosingRemovesTheSharedServer(t *testing.T) {
	var unused, used sharedServer
	check(t, unused.close())
	_, err := used.url()
	check(t, err)
	check(t, used.close())
	<-used.server.Exited()
	if _, err := os.Stat(used.dir); err == nil {
		t.Error("the folder is still there")
	}
}
