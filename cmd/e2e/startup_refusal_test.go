package e2e

import (
	"crypto/sha256"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/countersign-engine/countersign/adapters/egress/egresstest"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

const startupPassword = "password-secret-0123456789"

func startupNATS(t *testing.T, options *server.Options) *server.Server {
	options.Host, options.Port, options.StoreDir, options.NoSigs, options.NoLog = "127.0.0.1", server.RANDOM_PORT, t.TempDir(), true, true
	broker := harness.Must(server.NewServer(options))(t)
	broker.Start()
	t.Cleanup(func() {
		broker.Shutdown()
		broker.WaitForShutdown()
	})
	if !broker.ReadyForConnections(harness.Patience) {
		t.Fatal("NATS did not start")
	}
	return broker
}

// startupFiles digests every file in the folders but the lock, which holds no data.
func startupFiles(t *testing.T, folders ...string) map[string][sha256.Size]byte {
	files := map[string][sha256.Size]byte{}
	for _, folder := range folders {
		harness.Check(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() && entry.Name() != "lock" {
				files[path] = sha256.Sum256(harness.Must(os.ReadFile(path))(t))
			}
			return err
		}))
	}
	return files
}

type startupFault struct {
	args []string
	want string
}

// startupExpectRefused starts with an edited catalog, so that a start which got too far would publish it.
func startupExpectRefused(t *testing.T, c harness.Config, faults map[string]startupFault) {
	c.Catalog = strings.Replace(c.Catalog, "Book a slot", "Book another slot", 1)
	files, rows := startupFiles(t, c.Data, filepath.Dir(c.KeyRing)), allRows(t, c.Database)
	for name, fault := range faults {
		t.Run(name, func(t *testing.T) {
			cliFails(t, c.Launch(t, fault.args...), 1, fault.want)
			if !maps.Equal(files, startupFiles(t, c.Data, filepath.Dir(c.KeyRing))) {
				t.Error("a file has changed")
			}
			if !slices.Equal(rows, allRows(t, c.Database)) {
				t.Error("the database has changed")
			}
		})
	}
}

// startupFaults are those that stop a new installation and an old one alike.
func startupFaults(t *testing.T, c harness.Config) map[string]startupFault {
	busy, closed, login := cliListener(t).Addr().String(), egresstest.DeadAddress(t), "engine:"+startupPassword+"@"
	guarded := startupNATS(t, &server.Options{JetStream: true, Username: "engine", Password: "another"}).Addr().String()
	plain := startupNATS(t, &server.Options{Username: "engine", Password: startupPassword}).Addr().String()
	absent := harness.Must(url.Parse(c.Database))(t)
	absent.Path, absent.User = "/absent", url.UserPassword(absent.User.Username(), startupPassword)
	return map[string]startupFault{
		"a bad catalog":            {[]string{"--catalog", harness.File(t, usualCatalog+"tool: []\n")}, "catalog.yaml: line 34: tool"},
		"a missing catalog":        {[]string{"--catalog", filepath.Join(c.Data, "missing.yaml")}, "cannot read the catalog"},
		"a busy port":              {[]string{"--listen", busy}, busy + " is already in use"},
		"a busy debug port":        {[]string{"--debug-listen", busy}, busy + " is already in use"},
		"an address with no port":  {[]string{"--listen", "127.0.0.1"}, "HOST:PORT"},
		"a file as data folder":    {[]string{"--data", harness.File(t, "")}, "cannot create the data folder"},
		"an unreachable database":  {[]string{"--database", "postgres://" + login + closed + "/log"}, "cannot reach the database"},
		"an absent database":       {[]string{"--database", absent.String()}, `"absent" does not exist`},
		"a malformed database URL": {[]string{"--database", "postgres://%zz" + login + closed}, "database URL is not valid"},
		"an unreachable NATS":      {[]string{"--nats", "nats://" + login + closed}, "cannot reach NATS"},
		"a malformed NATS URL":     {[]string{"--nats", "nats://%zz" + login + closed}, "NATS URL is not valid"},
		"a wrong NATS password":    {[]string{"--nats", "nats://" + login + guarded}, "Authorization Violation"},
		"NATS without JetStream":   {[]string{"--nats", "nats://" + login + plain}, "JetStream"},
		"a corrupt key ring":       {[]string{"--keyring", harness.File(t, `{"key": "`+startupPassword)}, "is not a key ring"},
		"an empty key ring":        {[]string{"--keyring", harness.File(t, "")}, "is not a key ring"},
		"a folder as key ring":     {[]string{"--keyring", t.TempDir()}, "cannot read the key ring"},
	}
}

func TestStartup_ARefusedFirstStartCreatesNothing(t *testing.T) {
	t.Parallel()
	c, other := planSite(t, usualCatalog).config, newSite(t, usualCatalog)
	faults := startupFaults(t, c)
	faults["a data folder in use"] = startupFault{[]string{"--data", other.config.Data}, other.config.Data + " is in use"}
	startupExpectRefused(t, c, faults)
	expectState(t, prepare(t, other.patient("patient-1"), "hold", `{"slotId":"s-1"}`), contracts.StateSucceeded)
}

func TestStartup_ARefusedRestartChangesNothing(t *testing.T) {
	t.Parallel()
	s, other := newSite(t, usualCatalog), newSite(t, usualCatalog)
	held := prepare(t, s.patient("patient-1"), "hold", `{"slotId":"s-1"}`)
	s.Stop()
	harness.Eventually(t, "the node's last statement has ended", func() bool {
		return len(cliSQL(t, s.config.Database, "select '' from pg_stat_activity where datname = current_database() and application_name = 'countersign'")) == 0
	})
	faults := startupFaults(t, s.config)
	faults["a data folder in use"] = startupFault{[]string{"--data", other.config.Data}, other.config.Data + " is in use"}
	faults["a wrong key ring"] = startupFault{[]string{"--keyring", other.config.KeyRing}, "is not the one that this database was set up with"}
	faults["a forgotten database"] = startupFault{[]string{"--database="}, "last used with an outside database"}
	faults["a missing key ring"] = startupFault{[]string{"--keyring", filepath.Join(s.config.Data, "missing.json")}, "there is none at"}
	startupExpectRefused(t, s.config, faults)

	s.Node = s.config.Start(t)
	expectState(t, harness.Must(s.patient("patient-1").Command(t.Context(), held.CommandID))(t), contracts.StateSucceeded)
}
