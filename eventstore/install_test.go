package eventstore_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/countersign-engine/countersign/eventstore"
)

// wantOpenRefused also proves that the attempt changed neither the database nor the key ring's file.
func (n node) wantOpenRefused(ring, reason string) {
	n.t.Helper()
	rows := n.dump()
	file, _ := os.ReadFile(ring)
	store, err := eventstore.Open(n.t.Context(), eventstore.Config{URL: n.config.URL, KeyRing: ring})
	if err == nil {
		store.Close()
	}
	wantRefused(n.t, err, reason)
	equal(n.t, "the database is unchanged", slices.Equal(n.dump(), rows), true)
	fileAfter, _ := os.ReadFile(ring)
	equal(n.t, "the key ring is unchanged", slices.Equal(fileAfter, file), true)
}

func TestEmptyDatabaseGetsAPrivateKeyRing(t *testing.T) {
	t.Parallel()
	ring := newNode(t).config.KeyRing
	info, err := os.Stat(ring)
	must(t, err)
	equal(t, "the file's mode", info.Mode(), 0o600)
	files, err := os.ReadDir(filepath.Dir(ring))
	must(t, err)
	equal(t, "files in its folder", len(files), 1)
}

func TestKeyRingIsNeverReplaced(t *testing.T) {
	t.Parallel()
	config := emptyDatabase(t)
	must(t, eventstore.CreateRing(config.KeyRing))
	first, err := os.ReadFile(config.KeyRing)
	must(t, err)
	open(t, config)
	// A node that found no file a moment earlier arrives here.
	must(t, eventstore.CreateRing(config.KeyRing))
	second, err := os.ReadFile(config.KeyRing)
	must(t, err)
	equal(t, "the key ring is unchanged", slices.Equal(first, second), true)
}

func TestOnlyTheDatabasesOwnKeyRingOpensIt(t *testing.T) {
	t.Parallel()
	n, folder := newNode(t), t.TempDir()
	n.write(secret(uuid.New(), diagnosis))
	// With a migration to run, an open that migrated before it checked the ring would show.
	n.exec("drop table countersign.log_migrations")
	foreign, garbled, missing := filepath.Join(folder, "foreign"), filepath.Join(folder, "garbled"), filepath.Join(folder, "missing")
	must(t, eventstore.CreateRing(foreign))
	must(t, os.WriteFile(garbled, []byte("{"), 0o600))

	n.wantOpenRefused(foreign, "not the one that this database was set up with")
	n.wantOpenRefused(garbled, "is not a key ring")
	n.wantOpenRefused(missing, "there is none at "+missing)
	_, err := os.Stat(missing)
	wantIs(t, err, fs.ErrNotExist)
}

func TestLogWithoutItsRootKeyIsNotTakenForEmpty(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	n.fill(1)
	n.exec("delete from countersign.installation")
	n.wantOpenRefused(n.config.KeyRing, "root key")
	n.wantOpenRefused(filepath.Join(t.TempDir(), "missing"), "root key")
}

func TestInterruptedInstallationIsFinished(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	n.exec("delete from countersign.installation; delete from countersign.epochs")
	n.peer().write(secret(uuid.New(), diagnosis))
}

func TestNodesThatStartTogetherShareOneInstallation(t *testing.T) {
	t.Parallel()
	config, ids := emptyDatabase(t), make([]uuid.UUID, 4)
	var group errgroup.Group
	for i := range ids {
		group.Go(func() error {
			store, err := eventstore.Open(t.Context(), config)
			if err == nil {
				ids[i] = store.DeriveID("probe")
				store.Close()
			}
			return err
		})
	}
	must(t, group.Wait())
	n := open(t, config)
	for _, id := range ids {
		equal(t, "a derived id", id, n.DeriveID("probe"))
	}
	equal(t, "epochs", value[int](n, "select count(*) from countersign.epochs"), 1)
}

func TestDatabaseOfALaterReleaseIsRefused(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	n.exec("insert into countersign.log_migrations (version_id, is_applied) values (9999, true)")
	n.wantOpenRefused(n.config.KeyRing, "a later release")
}

func TestEachPartMigratesOnceAndOnlyForwards(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	create := &fstest.MapFile{Data: []byte("-- +goose Up\ncreate table countersign.notes (id int);")}
	insert := &fstest.MapFile{Data: []byte("-- +goose Up\ninsert into countersign.notes values (1);")}
	earlier := fstest.MapFS{"migrations/001_notes.sql": create}
	later := fstest.MapFS{"migrations/001_notes.sql": create, "migrations/002_note.sql": insert}
	for _, release := range []fs.FS{earlier, later, later} {
		must(t, n.Migrate(t.Context(), eventstore.Part{Name: "notes", Files: release}))
	}
	equal(t, "notes", value[int](n, "select count(*) from countersign.notes"), 1)
	wantRefused(t, n.Migrate(t.Context(), eventstore.Part{Name: "notes", Files: earlier}), "a later release")
}

func TestOwnerOfTheDatabaseNeedsNoOtherPrivilege(t *testing.T) {
	t.Parallel()
	config := emptyDatabase(t)
	admin := connect(t, config.URL)
	name := admin.Config().Database
	execute(t, admin, "create role "+name+"; alter database "+name+" owner to "+name+"; alter database "+name+" set role = "+name)
	n := open(t, config)
	equal(t, "the role", value[string](n, "select current_user"), name)
	n.write(secret(uuid.New(), diagnosis))
	must(t, n.Restored(t.Context()))
	n.wantLength(1)
}

func TestInvalidURLIsNotQuoted(t *testing.T) {
	t.Parallel()
	_, err := eventstore.Open(t.Context(), eventstore.Config{URL: "postgres://ann:pass/word@%zz"})
	wantRefused(t, err, "URL is not valid")
	equal(t, "the error quotes the password", strings.Contains(err.Error(), "pass/word"), false)
}
