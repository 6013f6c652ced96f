package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func TestHTTP_MintingRules(t *testing.T) {
	t.Parallel()
	w := newHTTPSite(t, usualCatalog)
	for asked, life := range map[int]time.Duration{0: 15 * time.Minute, 60: time.Minute, 86400: 24 * time.Hour} {
		began := time.Now()
		token := harness.Must(w.as(kioskSecret).MintToken(t.Context(), contracts.TokenRequest{User: "patient-1", TTLSeconds: asked}))(t)
		if token.ExpiresAt.Before(began.Add(life)) || token.ExpiresAt.After(time.Now().Add(life+time.Second)) {
			t.Errorf("asked for %d seconds at %v, it expires at %v", asked, began, token.ExpiresAt)
		}
	}
	for body, field := range map[string]string{
		`{}`: "user", `{"user":" "}`: "user", `{"user":"` + strings.Repeat("p", 257) + `"}`: "user", `{"user":"p","subject":"a\nb"}`: "subject",
		`{"user":"p","ttlSeconds":-1}`: "ttlSeconds", `{"user":"p","ttlSeconds":86401}`: "ttlSeconds", `{"user":"p","scopes":["root"]}`: "scopes",
	} {
		w.send(kioskSecret, "POST /v2/tokens", body).expectProblem(t, contracts.CodeInvalidArgument, field+": ")
	}
	w.send(kioskSecret, "POST /v2/tokens", `{"user":"p","scopes":["commands","operate"]}`).expectProblem(t, contracts.CodeForbidden, "operate")
	w.send(w.patient("patient-1").Credential, "POST /v2/tokens", `{"user":"patient-2"}`).expectProblem(t, contracts.CodeForbidden, "only a client")

	// A token gets a powerful scope only by name, and an empty list is not the default one.
	byDefault := w.user(operatorSecret, contracts.TokenRequest{User: "operator-1"}).Credential
	w.send(byDefault, "GET /v2/revocations", "").expectProblem(t, contracts.CodeForbidden, "operate")
	byName := w.user(operatorSecret, contracts.TokenRequest{User: "operator-1", Scopes: []string{"operate"}}).Credential
	w.send(byName, "GET /v2/revocations", "").expect(t, http.StatusOK)
	w.send(byName, "GET /v2/traces", "").expectProblem(t, contracts.CodeForbidden, "traces")
	powerless := w.user(kioskSecret, contracts.TokenRequest{User: "patient-1", Scopes: []string{}}).Credential
	w.send(powerless, "GET /v2/commands", "").expectProblem(t, contracts.CodeForbidden, "commands")

	brief := w.user(kioskSecret, contracts.TokenRequest{User: "patient-1", TTLSeconds: 1}).Credential
	harness.Eventually(t, "the token has expired", func() bool { return w.send(brief, "GET /v2/tools", "").status == http.StatusUnauthorized })
}

func TestHTTP_ARotatedSecretEndsItsTokens(t *testing.T) {
	t.Parallel()
	const rotated = "rotated-secret-0123456789"
	w := newHTTPSite(t, usualCatalog)
	used, unused := w.patient("patient-1"), w.patient("patient-2")
	unrelated := w.user(foreignSecret, contracts.TokenRequest{User: "patient-1"})
	prepared := prepare(t, used, "book", `{"slotId":"s-1"}`)

	harness.Must(w.as(adminSecret).PublishCatalog(t.Context(), strings.Replace(usualCatalog, kioskSecret, rotated, 1)))(t)
	for _, credential := range []string{kioskSecret, used.Credential, unused.Credential} {
		w.send(credential, "GET /v2/tools", "").expectProblem(t, contracts.CodeUnauthenticated, "")
	}
	harness.Must(unrelated.Tools(t.Context()))(t)
	expectState(t, confirm(t, w.user(rotated, contracts.TokenRequest{User: "patient-1"}), prepared), contracts.StateSucceeded)
}

func TestHTTP_RevocationRoutes(t *testing.T) {
	t.Parallel()
	w, ctx := newHTTPSite(t, usualCatalog), t.Context()
	operator, token := w.as(operatorSecret), w.patient("patient-1").Credential
	for _, body := range []string{`{}`, `{"tool":"book"}`, `{"user":"patient-1","client":"kiosk"}`} {
		w.send(operatorSecret, "POST /v2/revocations", body).expectProblem(t, contracts.CodeInvalidArgument, "either user or client")
	}
	for _, body := range []string{`{"client":"absent"}`, `{"user":"patient-1","tool":"absent"}`} {
		w.send(operatorSecret, "POST /v2/revocations", body).expectProblem(t, contracts.CodeForbidden, "does not exist")
	}
	w.send(kioskSecret, "POST /v2/revocations", `{"user":"patient-1"}`).expectProblem(t, contracts.CodeForbidden, "operate")

	for _, target := range []contracts.RevocationRequest{{User: "patient-1"}, {Client: "kiosk"}, {User: "patient-1", Tool: "find"}} {
		revocation := harness.Must(operator.Revoke(ctx, target))(t)
		if again := harness.Must(operator.Revoke(ctx, target))(t); again != revocation || again.RevocationRequest != target {
			t.Errorf("revoking %+v gave %+v, and then %+v", target, revocation, again)
		}
		own, foreign := harness.Must(operator.Revocations(ctx))(t).Items, harness.Must(w.as(foreignSecret).Revocations(ctx))(t).Items
		if len(own) != 1 || own[0] != revocation || len(foreign) != 0 {
			t.Errorf("the tenant lists %+v, and another %+v", own, foreign)
		}
		lift := "DELETE /v2/revocations/" + revocation.RevocationID
		w.send(foreignSecret, lift, "").expectProblem(t, contracts.CodeForbidden, "does not exist")
		w.send(token, "POST /v2/tools/find/calls", "").expectProblem(t, contracts.CodeForbidden, "revoked")
		w.send(operatorSecret, lift, "").expect(t, http.StatusNoContent)
		w.send(operatorSecret, lift, "").expectProblem(t, contracts.CodeForbidden, "does not exist")
		w.send(token, "POST /v2/tools/find/calls", "").expect(t, http.StatusOK)
	}
}
