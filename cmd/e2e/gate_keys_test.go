package e2e

import (
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

const keysUnreadable = `countersign_unusable_secrets{state="unreadable"}`

// keysStart starts two nodes whose provider has a stored key. Each has its own copy of the key ring.
func keysStart(t *testing.T) (s *sseSite, other *site) {
	t.Helper()
	s = ssePlan(t, sseOrigin)
	s.config.Catalog, s.config.NATS = edited(t, s.config.Catalog, `apiKey: "${MODEL_KEY}"`, "storedKey: main-key"), harness.NewNATS(t).URL
	s.Node = s.config.Start(t)
	other = &site{config: s.config.Peer(t), downstream: s.downstream}
	other.config.KeyRing = keysCopy(t, s.config.KeyRing, filepath.Join(t.TempDir(), "keyring.json"))
	other.Node = other.config.Start(t)
	return s, other
}

func keysCopy(t *testing.T, from, to string) string {
	t.Helper()
	harness.Check(t, os.WriteFile(to+".new", harness.Must(os.ReadFile(from))(t), 0o600))
	harness.Check(t, os.Rename(to+".new", to))
	return to
}

func keysReadiness(t *testing.T, n *harness.Node) int {
	t.Helper()
	return answerTo(t, http.DefaultTransport, harness.Must(http.NewRequestWithContext(t.Context(), http.MethodGet, n.URL+"/readyz", nil))(t)).status
}

func (s *sseSite) setKey(t *testing.T, input string, args ...string) *harness.Process {
	t.Helper()
	p := harness.Feed(t, strings.NewReader(input), nil, cliAt(s.Node, adminSecret, append([]string{"secret", "set", "main-key"}, args...)...)...)
	p.Wait()
	return p
}

func (s *sseSite) expectKeySent(t *testing.T, user contracts.Client, key string) {
	t.Helper()
	input := rand.Text()
	sseTalk(t, user, sseConverse(t, user, "talker"), contracts.TurnRequest{Text: input})
	if got := s.asked(input)[0].Header.Get("Authorization"); got != "Bearer "+key {
		t.Fatalf("the provider got %q, want the key %s", got, key)
	}
}

func (s *sseSite) expectNoKey(t *testing.T, user contracts.Client) {
	t.Helper()
	calls := len(s.model.Requests())
	turn := harness.Must(regRead(t, user.StartTurn(t.Context(), sseConverse(t, user, "talker"), rand.Text(), contracts.TurnRequest{Text: "Hello"})))(t)
	if failure := sseExpectTurn(t, user, turn.TurnID, contracts.TurnFailed, "").Error; failure.Code != "PROVIDER_KEY_UNAVAILABLE" || len(s.model.Requests()) != calls {
		t.Fatalf("the turn failed with %+v after %d calls", failure, len(s.model.Requests())-calls)
	}
}

func TestGATE02_AStoredKeyCountsAtOnceOnEveryNodeAndFailsClosed(t *testing.T) {
	t.Parallel()
	s, other := keysStart(t)
	here, admin := s.patient("patient-1"), s.As(adminSecret)
	there := other.via(here)
	harness.Must(admin.SetSecret(t.Context(), "main-key", contracts.SecretRequest{Tenant: "grace", Value: "key-of-another-tenant"}))(t)
	s.expectNoKey(t, there)
	regExpectSame(t, "readiness before the key is set", keysReadiness(t, other.Node), http.StatusOK)
	expectMentions(t, cliSucceeds(t, nil, cliAt(s.Node, adminSecret, "secret", "list")...), "MISSING", "mercy/main-key", "SET", "grace/main-key")

	cliFails(t, s.setKey(t, "", "a-secret-0123456789"), 1, "standard input")
	cliFails(t, s.setKey(t, "two\nlines"), 1, "line end")
	cliFails(t, s.setKey(t, "key", "--tenant", "mercyy"), 1, "tenant")
	expectProblem(t, errorOf(s.As(operatorSecret).SetSecret(t.Context(), "main-key", contracts.SecretRequest{Value: "key"})), contracts.CodeForbidden)
	for _, key := range []string{"the-first-key", "the-second-key"} {
		expectMentions(t, s.setKey(t, "\ufeff"+key+"\r\n").Stdout.String(), "is stored")
		s.expectKeySent(t, there, key)
		s.expectKeySent(t, here, key)
	}
	stored := cliSQL(t, s.config.Database, "select k::text from countersign.keys k union all select e::text from countersign.events e")
	expectSilentOn(t, fmt.Sprint(stored)+s.Stderr.String(), "-second-key", hex.EncodeToString([]byte("-second-key")))
	regExpectSame(t, "values kept", cliSQL(t, s.config.Database, "select count(*)::text from countersign.keys where id = subject"), []string{"2"})

	cliSQL(t, s.config.Database, "update countersign.keys set wrapped = wrapped || 'x'::bytea where id = subject returning ''")
	for range 3 {
		s.expectNoKey(t, there)
		regExpectSame(t, "readiness with a damaged key", keysReadiness(t, other.Node), http.StatusServiceUnavailable)
	}
	expectMentions(t, getText(t, other.URL+"/metrics"), keysUnreadable+" 1")
	harness.Eventually(t, "the alarm is logged", func() bool {
		return strings.Contains(other.Stderr.String(), `"ERROR","msg":"a stored key does not open`)
	})
	regExpectSame(t, "alarms", cliSQL(t, s.config.Database, "select tenant from countersign.events where type = 'security.secret_unreadable'"), []string{"mercy"})

	harness.Must(other.As(adminSecret).SetSecret(t.Context(), "main-key", contracts.SecretRequest{Value: "the-third-key"}))(t)
	s.expectKeySent(t, there, "the-third-key")
	regExpectSame(t, "readiness once it is set again", keysReadiness(t, other.Node), http.StatusOK)
	cliSucceeds(t, nil, cliAt(s.Node, adminSecret, "secret", "delete", "main-key")...)
	s.expectNoKey(t, there)
}

func TestGATE02_TheKeyRingIsRotatedWhileServingAndAWrongOneIsNotReady(t *testing.T) {
	t.Parallel()
	s, other := keysStart(t)
	harness.Must(s.As(adminSecret).SetSecret(t.Context(), "main-key", contracts.SecretRequest{Value: "the-key"}))(t)
	patient, ring := other.patient("patient-1"), "--keyring="+s.config.KeyRing
	booked, before := book(t, patient, slot(1)), keysCopy(t, s.config.KeyRing, filepath.Join(t.TempDir(), "before.json"))
	expectAllOpens := func() {
		t.Helper()
		for _, n := range []*site{s.site, other} {
			regExpectSame(t, "the arguments", string(current(t, n.via(patient), booked).Arguments), slot(1))
			s.expectKeySent(t, n.patient(rand.Text()), "the-key")
		}
	}
	retire := cliAt(s.Node, adminSecret, "keyring", "retire", ring)

	cliSucceeds(t, nil, "keyring", "add", ring)
	expectProblem(t, errorOf(s.As(adminSecret).RotateKeyRing(t.Context(), noWait)), contracts.CodeKeyRingNotShared)
	expectMentions(t, cliSucceeds(t, nil, retire...), "no key older")
	expectMentions(t, cliSucceeds(t, nil, cliAt(s.Node, adminSecret, "keyring", "status")...), "wraps 0; missing on")
	expectAllOpens()
	keysCopy(t, s.config.KeyRing, other.config.KeyRing)
	cliSucceeds(t, nil, cliAt(s.Node, adminSecret, "keyring", "rotate")...)
	expectAllOpens()
	expectMentions(t, cliSucceeds(t, nil, retire...), "Retired")

	for mishap, message := range map[string]string{"lost": "cannot read the key ring", "outdated": "a copy from before a rotation"} {
		if harness.Check(t, os.Remove(other.config.KeyRing)); mishap == "outdated" {
			keysCopy(t, before, other.config.KeyRing)
		}
		regExpectSame(t, "readiness with a ring that is "+mishap, keysReadiness(t, other.Node), http.StatusServiceUnavailable)
		harness.Eventually(t, "the log says why", func() bool { return strings.Contains(other.Stderr.String(), message) })
		keysCopy(t, s.config.KeyRing, other.config.KeyRing)
	}
	other.Kill()
	cliFails(t, other.config.Launch(t, "--keyring="+before), 1, "a copy from before a rotation")
	other.Node = other.config.Start(t)
	expectAllOpens()
	if now := harness.Must(other.As(adminSecret).KeyRing(t.Context()))(t); len(now.Keys) != 1 || now.Unreadable > 0 {
		t.Errorf("the ring is %+v, want one key that wraps everything", now)
	}
}

func useEveryCustodyRoute(t *testing.T, admin, operator contracts.Client) {
	t.Helper()
	ctx := t.Context()
	harness.Must(admin.Secrets(ctx))(t)
	harness.Must(admin.SetSecret(ctx, "main", contracts.SecretRequest{Value: "a-key"}))(t)
	harness.Must(admin.Secrets(ctx))(t)
	harness.Check(t, admin.DeleteSecret(ctx, "", "main"))
	harness.Must(admin.KeyRing(ctx))(t)
	harness.Must(admin.RotateKeyRing(ctx))(t)
	hold := harness.Must(operator.PlaceLegalHold(ctx, contracts.LegalHoldRequest{WholeTenant: true, Reason: "An inquiry"}))(t)
	harness.Must(operator.LegalHolds(ctx))(t)
	harness.Check(t, operator.LiftLegalHold(ctx, hold.HoldID))
	harness.Must(operator.LegalHolds(ctx))(t)
	harness.Must(operator.Erase(ctx, contracts.ErasureRequest{Subject: "patient-9"}))(t)
}
