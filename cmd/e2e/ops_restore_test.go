package e2e

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/adapters/localpg/pgtest"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

// onStorage adds the storage flags that serve gets.
func onStorage(c harness.Config, args ...string) []string {
	return append(args, "--data", c.Data, "--database="+c.Database, "--keyring="+c.KeyRing)
}

func takeBackup(t *testing.T, c harness.Config) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "engine.dump")
	cliExpectText(t, cliSucceeds(t, nil, onStorage(c, "backup", file)...), "key ring")
	info, beside := harness.Must(os.Stat(file))(t), harness.Must(os.ReadDir(filepath.Dir(file)))(t)
	if info.Mode() != 0o600 || len(beside) != 1 {
		t.Errorf("the backup has the mode %v, in a folder that holds %v", info.Mode(), beside)
	}
	return file
}

func TestOPS06_ABackupGoesOnInANewClusterAndTheFactsBringBackWhatCameAfter(t *testing.T) {
	t.Parallel()
	s, broker := ssePlan(t, sseOrigin), harness.NewNATS(t)
	s.config.Catalog, s.config.NATS = edited(t, s.config.Catalog, bookWindow, custodyBook), broker.URL
	s.Node = s.config.Start(t)
	ctx, operator, patient := t.Context(), s.As(operatorSecret), s.patient("patient-1")
	done, open := book(t, patient, slot(1)), prepare(t, patient, "book", slot(2))
	erased, revoked := book(t, s.patient("leaver"), slot(3)), s.patient("revoked")
	prepare(t, s.patient("leaver"), "book", slot(4))
	forgiven := harness.Must(operator.Revoke(ctx, contracts.RevocationRequest{User: "forgiven"}))(t)
	turn := s.begin(t, patient, "talker", sseFormats[0])
	turn.say("Good ")
	cursor := turn.cursor
	turn.say("morning.")
	turn.finish()
	harness.Must(s.As(adminSecret).SetSecret(ctx, "main-key", contracts.SecretRequest{Value: "stored-value"}))(t)
	models := harness.Must(operator.Usage(ctx, contracts.UsageFilter{}))(t).Models
	before := harness.Must(s.As(adminSecret).Checkpoint(ctx))(t)
	file := takeBackup(t, s.config)

	// All of this is lost with the database.
	hold := func(user contracts.Client, key string, n int, options ...contracts.Option) contracts.Command {
		return harness.Must(user.Prepare(ctx, key, request("hold", slot(n)), options...))(t)
	}
	confirm(t, patient, open)
	ended, undo := hold(patient, "ended", 5), harness.Must(patient.Undo(ctx, done.CommandID, "first"))(t)
	held, release := harness.Held(answerOK)
	defer release()
	s.downstream.On("/hold", held)
	running := hold(patient, "running", 6, noWait)
	harness.Eventually(t, "the write has arrived", func() bool { return s.writes()[running.CommandID] > 0 })
	harness.Must(operator.Revoke(ctx, contracts.RevocationRequest{User: "revoked"}))(t)
	harness.Check(t, operator.Reinstate(ctx, forgiven.RevocationID))
	harness.Must(operator.PlaceLegalHold(ctx, contracts.LegalHoldRequest{Subject: "patient-1", Reason: "Case 12"}))(t)
	harness.Must(tryErase(t, operator, "leaver"))(t)
	after := harness.Must(s.As(adminSecret).Checkpoint(ctx))(t)
	facts := s.awaitFacts(t, broker)
	s.Kill()

	s.config.Data, s.config.Database = pgtest.Dir(t), ""
	cliExpectText(t, cliSucceeds(t, nil, onStorage(s.config, "restore", file)...), "up to position "+asText(t, before.Position)+".")
	cliExpectText(t, cliSucceeds(t, nil, onStorage(s.config, "reapply", "--nats", broker.URL)...), "made or lifted 2,", "placed or lifted 1,", "erasures 1,", "commands 3.")
	lines := []string{"\uFEFF"}
	for _, fact := range facts {
		lines = append(lines, asText(t, fact))
	}
	saved := harness.File(t, strings.Join(lines, "\r\n\r\n"))
	cliExpectText(t, cliSucceeds(t, nil, onStorage(s.config, "reapply", saved)...), "made or lifted 0,", "placed or lifted 0,", "erasures 0,", "commands 0.")
	restoredAt := time.Now()
	s.Node = s.config.Start(t)
	operator, patient = s.As(operatorSecret), s.via(patient)

	expectKept(t, patient, done)
	expectError(t, current(t, patient, open), contracts.StateUnknown, "RESTORED")
	expectState(t, hold(patient, "ended", 5), contracts.StateSucceeded)
	expectError(t, hold(patient, "running", 6), contracts.StateUnknown, "RESTORED")
	expectProblem(t, errorOf(patient.Prepare(ctx, "another key", request("hold", slot(6)))), contracts.CodeEquivalentCommandOpen)
	regExpectSame(t, "the commands listed", len(harness.Must(patient.Commands(ctx, "", contracts.Page{}))(t).Items), 5)
	gateExpect(t, "the undo", harness.Must(patient.Undo(ctx, done.CommandID, "second"))(t).CommandID, undo.CommandID)
	s.expectSent(t, done, open, erased, ended, undo, running)

	expectProblem(t, errorOf(s.via(revoked).Prepare(ctx, "key", request("book", slot(7)))), contracts.CodeForbidden)
	prepare(t, s.patient("forgiven"), "book", slot(7))
	expectProblem(t, errorOf(tryErase(t, operator, "patient-1")), contracts.CodeLegalHold)
	regExpectSame(t, "the leaver's command is erased", current(t, s.patient("leaver"), erased).Erased, true)

	rest := sseFollow(t, patient, sseFormats[0], turn.id, sseHeader("Last-Event-ID", cursor)).all()
	regExpectSame(t, "the frames after the cursor", sseTranscript(rest), sseTranscript(turn.frames[2:]))
	expectSame(t, harness.Must(operator.Usage(ctx, contracts.UsageFilter{}))(t).Models, models)
	sseExpectGoesOn(t, patient, turn.conversation, 2)
	regExpectSame(t, "the stored key", harness.Must(s.As(adminSecret).Secrets(ctx))(t).Items[0].State, contracts.SecretSet)
	fresh := book(t, patient, slot(8))
	harness.Eventually(t, "the facts go on", func() bool {
		messages := broker.Messages("FACTS")
		return bytes.Contains(messages[len(messages)-1].Data, []byte(fresh.CommandID))
	})

	regExpectSame(t, "findings against a checkpoint from before the backup", findings(t, s.As(adminSecret), before.Text), nil)
	kept := harness.File(t, before.Text+"\n"+after.Text+"\n"+s.Stderr.String())
	expectFindings(t, s.Node, []string{kept}, "REWRITTEN", "went back to position "+asText(t, before.Position)+" ")
	cliSucceeds(t, nil, cliAt(s.Node, adminSecret, "verify", kept, "--since", restoredAt.Format(time.RFC3339Nano))...)
}

func TestOPS06_ThePrivatePostgresIsBackedUpWhileServingAndARefusedRestoreChangesNothing(t *testing.T) {
	t.Parallel()
	s := planSite(t, usualCatalog)
	target := s.config.Peer(t)
	s.config.Database = ""
	s.Node = s.config.Start(t)
	patient := s.patient("patient-1")
	booked := book(t, patient, slot(1))
	file := takeBackup(t, s.config)
	cliFails(t, harness.Launch(t, nil, onStorage(s.config, "backup", file)...), 1, "exists")
	cliFails(t, harness.Launch(t, nil, onStorage(s.config, "restore", file)...), 1, "folder", "not empty")
	s.Stop()
	takeBackup(t, s.config)
	cliFails(t, harness.Launch(t, nil, onStorage(s.config, "reapply", harness.File(t, "{}"))...), 1, "never been restored")

	roles := planRoles(t, &target)
	owner := roles.create()
	stranger := harness.NewConfig(t, usualCatalog)
	cliSucceeds(t, nil, onStorage(stranger, "migrate")...)
	whole, wrongRing := string(harness.Must(os.ReadFile(file))(t)), owner
	wrongRing.KeyRing = stranger.KeyRing
	for cause, args := range map[string][]string{
		"is not the one":    onStorage(wrongRing, "restore", file),
		"is damaged":        onStorage(owner, "restore", harness.File(t, strings.Replace(whole, "1129534286", "1129534280", 1))),
		"pg_restore failed": onStorage(owner, "restore", harness.File(t, whole[:len(whole)-300])),
		"is not a backup":   onStorage(owner, "restore", s.config.KeyRing),
		"is not empty":      onStorage(stranger, "restore", file),
	} {
		cliFails(t, harness.Launch(t, nil, args...), 1, cause)
		regExpectSame(t, "the tables", cliSQL(t, owner.Database, "select tablename::text from pg_tables where schemaname = 'countersign'"), []string{})
	}
	wrongRing.Database = ""
	cliFails(t, harness.Launch(t, nil, onStorage(wrongRing, "restore", file)...), 1, "is not the one")
	regExpectSame(t, "what the data folder holds", len(harness.Must(os.ReadDir(wrongRing.Data))(t)), 0)

	cliSucceeds(t, nil, onStorage(owner, "restore", file)...)
	roles.grant()
	cliFails(t, harness.Launch(t, nil, onStorage(target, "reapply", harness.File(t, "\n{}"))...), 1, "line 2", "not a whole fact")
	s.Node = target.Start(t)
	expectKept(t, s.via(patient), booked)
	takeBackup(t, owner)
}
