package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func TestSYS09_RotatedKeysWorkAtOnceAndTheOldOnesGet401(t *testing.T) {
	t.Parallel()
	issuer, next := sysNewIssuer(t), sysRSAKey(t)
	p := sysTwoNodes(t, sysOIDCCatalog(t), issuer.env())
	old := p.As(issuer.token(t, nil))
	p.expectLive(t, old)

	issuer.publish(t, next)
	patient := p.As(next.sign(t, issuer.claims(nil), nil))
	expectState(t, confirm(t, p.elsewhere(patient), prepare(t, patient, "book", sysBooking("s-1"))), contracts.StateSucceeded)
	p.expectDead(t, old)
}

func TestSYS09_AWithdrawnKeyStopsATokenThatIsInUse(t *testing.T) {
	t.Parallel()
	const refreshEvery = time.Second
	issuer := sysNewIssuer(t)
	s := sysSite(t, sysOIDCCatalog(t, "audience: countersign", `audience: countersign, jwksUrl: "${ISSUER}/keys", refreshEvery: `+refreshEvery.String()), issuer.env())
	patient := s.As(issuer.token(t, nil))
	harness.Must(patient.Tools(t.Context()))(t)

	issuer.publish(t)
	withdrawn := time.Now()
	harness.Eventually(t, "the token is refused", func() bool {
		late := time.Since(withdrawn) > refreshEvery
		_, err := patient.Tools(t.Context())
		if err == nil && late {
			t.Fatal("a key outlived refreshEvery")
		}
		return hasCode(err, contracts.CodeUnauthenticated)
	})
	if fetches := issuer.Ledger("/.well-known"); len(fetches) > 0 {
		t.Errorf("with jwksUrl, discovery received %+v", fetches)
	}
}

func TestSYS09_AnIssuerThatIsDownGives503UnlessACachedKeyFits(t *testing.T) {
	t.Parallel()
	issuer, next := sysNewIssuer(t), sysECKey(t)
	s := sysSite(t, sysOIDCCatalog(t, "audience: countersign", "audience: countersign, refreshEvery: 1ms"), issuer.env())
	known, unknown := s.As(issuer.token(t, nil)), s.As(next.sign(t, issuer.claims(nil), nil))
	issuer.On("/keys", harness.HangUp)
	if refusal := expectProblem(t, errorOf(known.Tools(t.Context())), contracts.CodeUnavailable); strings.Contains(refusal.Detail, "127.0.0.1") {
		t.Errorf("the refusal names an endpoint: %s", refusal.Detail)
	}
	issuer.publish(t, issuer.first)
	harness.Must(known.Tools(t.Context()))(t)

	issuer.On("/keys", harness.Answer(http.StatusBadGateway, `{"keys":[]}`))
	sysDone(t, known, "book", sysBooking("s-1"))
	expectProblem(t, errorOf(unknown.Tools(t.Context())), contracts.CodeUnavailable)
	harness.Must(s.patient("patient-2").Tools(t.Context()))(t)

	issuer.publish(t, next)
	harness.Must(unknown.Tools(t.Context()))(t)
	expectProblem(t, errorOf(known.Tools(t.Context())), contracts.CodeUnauthenticated)
}

func TestSYS09_KeysComeOnlyFromWhereTheCatalogAllowsAndInBounds(t *testing.T) {
	t.Parallel()
	issuer := sysNewIssuer(t)
	s := sysSite(t, sysOIDCCatalog(t, "egress: {allow: [127.0.0.1]}", ""), issuer.env())
	expectUnavailable := func() {
		t.Helper()
		expectProblem(t, errorOf(s.As(issuer.token(t, nil)).Tools(t.Context())), contracts.CodeUnavailable)
	}
	if expectUnavailable(); len(issuer.Ledger("")) > 0 {
		t.Errorf("an address that egress refuses received %+v", issuer.Ledger(""))
	}
	s.publish(t, sysOIDCCatalog(t))

	issuer.discover(t, issuer.URL+"/other", issuer.URL+"/keys")
	expectUnavailable()
	issuer.discover(t, issuer.URL, issuer.URL+"/moved")
	issuer.On("/moved", http.RedirectHandler("/keys", http.StatusFound).ServeHTTP)
	expectUnavailable()
	issuer.On("/moved", harness.Answer(http.StatusOK, sysKeySet(t, issuer.first)+strings.Repeat(" ", 1<<20)))
	if expectUnavailable(); len(issuer.Ledger("/keys")) > 0 {
		t.Errorf("the keys were fetched: %+v", issuer.Ledger(""))
	}

	issuer.discover(t, issuer.URL, issuer.URL+"/keys")
	harness.Must(s.As(issuer.token(t, nil)).Tools(t.Context()))(t)
}

func TestSYS09_BadTokensCannotFloodTheIssuer(t *testing.T) {
	t.Parallel()
	issuer, unknown := sysNewIssuer(t), sysECKey(t)
	s := sysSite(t, sysOIDCCatalog(t), issuer.env())
	callers := make([]contracts.Client, 20)
	for i := range callers {
		callers[i] = s.As(unknown.sign(t, issuer.claims(nil), jwt.MapClaims{"kid": strings.Repeat("k", i+1)}))
	}
	began := time.Now()
	together(len(callers), func(i int) {
		for range 2 {
			if _, err := callers[i].Tools(t.Context()); !hasCode(err, contracts.CodeUnauthenticated) {
				t.Errorf("got %v", err)
			}
		}
	})
	if fetches, took := len(issuer.Ledger("/keys")), time.Since(began); fetches > 1+int(took/(2*time.Second)) {
		t.Errorf("the keys were fetched %d times in %v", fetches, took)
	}
}
