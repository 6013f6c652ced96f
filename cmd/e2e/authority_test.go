package e2e

import (
	"encoding/base64"
	"strings"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func TestCMD08_AServiceIdentityAMissingScopeAndAnUngrantedToolCannotWrite(t *testing.T) {
	t.Parallel()
	s := newSite(t, withPortal(t, usualCatalog))
	c := prepare(t, s.patient("patient-1"), "book", slot(1))
	unscoped := s.User(kioskSecret, contracts.TokenRequest{User: "patient-1", Scopes: []string{"turns"}})

	for caller, code := range map[contracts.Client]contracts.Code{s.As(kioskSecret): contracts.CodeUserRequired, unscoped: contracts.CodeForbidden} {
		expectProblem(t, errorOf(caller.Prepare(t.Context(), "key-1", request("hold", slot(1)))), code)
		expectProblem(t, errorOf(caller.Prepare(t.Context(), "key-2", request("book", slot(1)))), code)
		expectProblem(t, errorOf(tryConfirm(t, caller, c)), code)
	}

	portal := s.User(portalSecret, contracts.TokenRequest{User: "patient-1"})
	ungranted := expectProblem(t, errorOf(portal.Prepare(t.Context(), "key-1", request("hold", slot(1)))), contracts.CodeForbidden)
	madeUp := expectProblem(t, errorOf(portal.Prepare(t.Context(), "key-2", request("made-up", slot(1)))), contracts.CodeForbidden)
	if ungranted.Detail != madeUp.Detail {
		t.Errorf("an ungranted tool gets %q, and a made-up one %q", ungranted.Detail, madeUp.Detail)
	}

	// Nobody mints their way to more: not a user, and not a client beyond its own scopes.
	expectProblem(t, errorOf(unscoped.MintToken(t.Context(), contracts.TokenRequest{User: "patient-1"})), contracts.CodeForbidden)
	beyond := contracts.TokenRequest{User: "patient-1", Scopes: []string{"commands"}}
	expectProblem(t, errorOf(s.As(operatorSecret).MintToken(t.Context(), beyond)), contracts.CodeForbidden)
	s.expectWrites(t, "", 0)
}

// withdrawals are the ways to take the tool book from the kiosk's patient-1. Each returns its own undoing.
var withdrawals = map[string]func(t *testing.T, at *site) (undo func()){
	"the user":          revoking(contracts.RevocationRequest{User: "patient-1"}),
	"the user's tool":   revoking(contracts.RevocationRequest{User: "patient-1", Tool: "book"}),
	"the client":        revoking(contracts.RevocationRequest{Client: "kiosk"}),
	"the client's tool": revoking(contracts.RevocationRequest{Client: "kiosk", Tool: "book"}),
	"the grant":         publishing(bookGrant, "tools: [find, hold]"),
	"the scope":         publishing("scopes: [turns, commands]", "scopes: [turns]"),
}

func revoking(target contracts.RevocationRequest) func(*testing.T, *site) func() {
	return func(t *testing.T, at *site) func() {
		operator := at.As(operatorSecret)
		revocation := harness.Must(operator.Revoke(t.Context(), target))(t)
		return func() { harness.Check(t, operator.Reinstate(t.Context(), revocation.RevocationID)) }
	}
}

func publishing(pairs ...string) func(*testing.T, *site) func() {
	return func(t *testing.T, at *site) func() {
		at.publish(t, edited(t, at.config.Catalog, pairs...))
		return func() { at.publish(t, at.config.Catalog) }
	}
}

func TestCMD08_AWithdrawalOnAnotherNodeStopsTheConfirm(t *testing.T) {
	t.Parallel()
	s, _ := newSiteOnNATS(t, usualCatalog)
	other, patient := s.peer(t), s.patient("patient-1")

	var c contracts.Command
	for name, withdraw := range withdrawals {
		t.Log("withdrawing", name)
		c = prepare(t, patient, "book", slot(1))
		undo := withdraw(t, other)
		expectProblem(t, errorOf(tryConfirm(t, patient, c)), contracts.CodeForbidden)
		expectProblem(t, errorOf(patient.Prepare(t.Context(), "key-1", request("book", slot(2)))), contracts.CodeForbidden)
		undo()
	}
	s.expectWrites(t, "", 0)

	expectState(t, confirm(t, patient, c), contracts.StateSucceeded)
	s.expectSent(t, c)
}

// changeBeforeTheClaim makes a change on another node while a confirmed command waits for this one's only
// worker, and requires that the command then fails unsent. The other node's worker must be busy.
func (s *site) changeBeforeTheClaim(t *testing.T, other *site, change func(*testing.T, *site) func(), code string) {
	t.Helper()
	patient, operator := s.patient("patient-1"), other.As(operatorSecret)
	blocker, release := s.inFlight(t, patient, slot(1))
	c := queued(t, patient, slot(2))
	undo := change(t, other)
	release()
	expectError(t, awaitState(t, operator, c.CommandID, contracts.StateFailed), contracts.StateFailed, code)
	awaitState(t, operator, blocker.CommandID, contracts.StateSucceeded)
	undo()
	if s.writes()[c.CommandID] > 0 {
		t.Fatal("the command was sent")
	}
}

func TestCMD08_AWithdrawalOnAnotherNodeStopsTheClaim(t *testing.T) {
	t.Parallel()
	// Each node has its own broker, so the claim falls to the one that has not heard of the withdrawal.
	s := newSite(t, oneAtATime(t))
	other := s.peer(t)
	other.inFlight(t, other.patient("patient-2"), slot(1))

	for name, withdraw := range withdrawals {
		t.Log("withdrawing", name)
		s.changeBeforeTheClaim(t, other, withdraw, "FORBIDDEN")
	}
	s.expectWrites(t, "/book", 1+len(withdrawals))
}

func TestAScopeGivenOnAnotherNodeCountsAtOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t, edited(t, usualCatalog, "scopes: [turns, commands]", "scopes: [turns]"))
	other := s.peer(t)

	other.publish(t, usualCatalog)
	c := prepare(t, s.patient("patient-1"), "book", slot(1))

	other.publish(t, edited(t, usualCatalog, "scopes: [admin]", "scopes: [admin, operate]"))
	expectState(t, current(t, s.As(adminSecret), c), contracts.StatePrepared)
}

func TestCMD16_AnExpiredAlteredOrUnsignedTokenIsRefused(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	patient := s.patient("patient-1")
	c := prepare(t, patient, "book", slot(1))
	expectRefused := func(name, token string) {
		t.Log("trying a token that is", name)
		expectProblem(t, errorOf(tryConfirm(t, s.As(token), c)), contracts.CodeUnauthenticated)
		expectProblem(t, errorOf(s.As(token).Prepare(t.Context(), "key-1", request("hold", slot(1)))), contracts.CodeUnauthenticated)
		expectProblem(t, errorOf(s.As(token).Command(t.Context(), c.CommandID)), contracts.CodeUnauthenticated)
	}

	brief := contracts.TokenRequest{User: "patient-1", TTLSeconds: 1}
	used := harness.Must(s.As(kioskSecret).MintToken(t.Context(), brief))(t)
	_, _ = s.As(used.Token).Tools(t.Context()) // The node now remembers it, unless it has already expired.
	brief.DeviceID = "kiosk-2"
	unused := harness.Must(s.As(kioskSecret).MintToken(t.Context(), brief))(t)

	own, others := strings.Split(patient.Credential, "."), strings.Split(s.patient("patient-2").Credential, ".")
	none := base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none","typ":"JWT"}`))
	claims := string(harness.Must(base64.RawURLEncoding.DecodeString(others[1]))(t))
	renamed := base64.RawURLEncoding.EncodeToString([]byte(strings.ReplaceAll(claims, "patient-2", "patient-1")))
	for name, token := range map[string]string{
		"altered":                others[0] + "." + renamed + "." + others[2],
		"cut short":              patient.Credential[:len(patient.Credential)-4],
		"unsigned":               none + "." + own[1] + ".",
		"stripped":               own[0] + "." + own[1] + ".",
		"signed under no method": none + "." + own[1] + "." + own[2],
		"missing":                "",
	} {
		expectRefused(name, token)
	}

	harness.Eventually(t, "the brief tokens have expired", func() bool { return time.Now().After(unused.ExpiresAt) })
	expectRefused("expired after use", used.Token)
	expectRefused("expired before use", unused.Token)

	s.publish(t, edited(t, usualCatalog, kioskSecret, "replaced-secret-0123456789"))
	expectRefused("from a replaced secret", patient.Credential)
	expectRefused("the replaced secret itself", kioskSecret)
	s.expectWrites(t, "", 0)
}
