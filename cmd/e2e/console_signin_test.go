package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func (u consoleUser) expectSignedOut() {
	u.t.Helper()
	answer := u.get("/console/")
	answer.expect(u.t, http.StatusSeeOther)
	answer.expectHeader(u.t, "Location", "/console/sign-in?ended=1")
}

func TestConsole_SigningIn(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	stranger := consoleUser{t: t, url: s.URL}

	asked := stranger.get("/console/?tool=book")
	asked.expectHeader(t, "Location", "/console/sign-in?next=%2Fconsole%2F%3Ftool%3Dbook")
	stranger.follow(asked).expect(t, http.StatusOK, `name="next" value="/console/?tool=book"`)

	wrong := stranger.post("/console/sign-in", url.Values{"credential": {"not-the-secret"}})
	wrong.expect(t, http.StatusUnauthorized, "missing, expired or not valid")
	wrong.expectHeader(t, "Set-Cookie", "")
	expectSilentOn(t, wrong.body, "not-the-secret")

	for next, want := range map[string]string{
		"/console/?tool=book": "/console/?tool=book", "": "/console/", "https://other.example/console/": "/console/",
		"//other.example/console/": "/console/", `/console/../\other.example`: "/console/", "/console/../metrics": "/console/",
	} {
		answer := stranger.post("/console/sign-in", url.Values{"credential": {" " + analystSecret + "\n"}, "next": {next}})
		answer.expectHeader(t, "Location", want)
		expectMentions(t, answer.header.Get("Set-Cookie"), "HttpOnly", "SameSite=Lax", "Path=/console/", "Max-Age=28800")
		expectSilentOn(t, answer.header.Get("Set-Cookie"), analystSecret, "Secure")
	}
	behindProxy := stranger.post("/console/sign-in", url.Values{"credential": {analystSecret}},
		httpHeader("Origin", "https://engine.example"), httpHeader("Sec-Fetch-Site", "same-origin"))
	expectMentions(t, behindProxy.header.Get("Set-Cookie"), "Secure")

	token := s.User(analystSecret, contracts.TokenRequest{User: "<b>analyst-1</b>", Scopes: []string{"traces"}}).Credential
	analyst := consoleSignIn(t, s.URL, token)
	analyst.get("/console/").expect(t, http.StatusOK, "&lt;b&gt;analyst-1&lt;/b&gt;", "at mercy")
	analyst.get("/console/nothing").expect(t, http.StatusNotFound, "There is no such page")
	analyst.post("/console/sign-out", url.Values{"note": {strings.Repeat("x", 4<<20)}}).expect(t, http.StatusRequestEntityTooLarge)

	_, pass, _ := strings.Cut(analyst.cookie, "=")
	_, err := s.As(pass).Traces(t.Context(), contracts.TraceFilter{}, contracts.Page{})
	expectProblem(t, err, contracts.CodeUnauthenticated)
	analyst.cookie = analyst.cookie[:len(analyst.cookie)-4]
	analyst.expectSignedOut()

	large := s.User(analystSecret, contracts.TokenRequest{User: "analyst-2", Attributes: []byte(`{"a":"` + strings.Repeat("x", 3000) + `"}`)})
	stranger.post("/console/sign-in", url.Values{"credential": {large.Credential}}).expect(t, http.StatusUnprocessableEntity, "too long")
	expectSilentOn(t, s.Stderr.String(), analystSecret, token, pass)
}

func TestConsole_ASignInWorksOnAnyNodeAndEndsWithItsCredential(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	peer := s.config.Peer(t).Start(t)
	mint := func(request contracts.TokenRequest) string {
		request.Scopes = []string{"traces"}
		return s.User(analystSecret, request).Credential
	}
	brief := consoleSignIn(t, s.URL, mint(contracts.TokenRequest{User: "brief", TTLSeconds: 4}))

	here, other := consoleSignIn(t, s.URL, analystSecret), consoleSignIn(t, s.URL, analystSecret)
	there := here
	there.url = peer.URL
	there.get("/console/").expect(t, http.StatusOK)
	expectMentions(t, here.post("/console/sign-out", nil).header.Get("Set-Cookie"), "Max-Age=0")
	there.expectSignedOut()
	other.get("/console/").expect(t, http.StatusOK)

	revoked := consoleSignIn(t, peer.URL, mint(contracts.TokenRequest{User: "leaver"}))
	harness.Must(s.As(operatorSecret).Revoke(t.Context(), contracts.RevocationRequest{User: "leaver"}))(t)
	refusal := revoked.get("/console/")
	refusal.expect(t, http.StatusForbidden, "revoked")
	expectMentions(t, refusal.header.Get("Set-Cookie"), "Max-Age=0")

	harness.Eventually(t, "the token's end signs its browser out", func() bool { return brief.get("/console/").status == http.StatusSeeOther })

	harness.Must(s.As(adminSecret).PublishCatalog(t.Context(), strings.Replace(usualCatalog, analystSecret, "another-secret-0123456789", 1)))(t)
	other.expectSignedOut()
}

func TestConsole_AFormFromElsewhereChangesNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	analyst, other := consoleSignIn(t, s.URL, analystSecret), consoleSignIn(t, s.URL, analystSecret)
	for _, answer := range []wireAnswer{
		analyst.post("/console/sign-out", url.Values{"csrf": {""}}),
		analyst.post("/console/sign-out", url.Values{"csrf": {other.csrf}}),
		analyst.post("/console/sign-out?csrf="+analyst.csrf, url.Values{"csrf": {""}}),
		analyst.post("/console/sign-out", nil, httpHeader("Origin", "https://other.example")),
		analyst.post("/console/sign-out", nil, httpHeader("Sec-Fetch-Site", "same-site")),
		analyst.post("/console/sign-in", url.Values{"credential": {foreignSecret}}, httpHeader("Sec-Fetch-Site", "cross-site")),
	} {
		answer.expect(t, http.StatusForbidden, "did not come from a page")
		answer.expectHeader(t, "Set-Cookie", "")
	}
	analyst.get("/console/sign-out").expect(t, http.StatusNotFound)
	page := analyst.get("/console/")
	page.expect(t, http.StatusOK)
	page.expectHeader(t, "Cache-Control", "no-store")
	expectMentions(t, page.header.Get("Content-Security-Policy"), "frame-ancestors 'none'", "form-action 'self'", "base-uri 'none'")
}

func TestConsole_AnotherSitesLinkDoesNotSignInByItself(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	for from, want := range map[string]bool{"none": true, "same-origin": true, "same-site": false, "cross-site": false, "": false} {
		r := harness.Must(http.NewRequestWithContext(t.Context(), http.MethodGet, s.URL+"/console/sign-in", nil))(t)
		r.Header.Set("Sec-Fetch-Site", from)
		gateExpect(t, "whether it signs in at once from "+from, strings.Contains(answerTo(t, http.DefaultTransport, r).body, "data-at-once"), want)
	}
}
