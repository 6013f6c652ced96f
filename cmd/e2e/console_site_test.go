package e2e

import (
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
)

var (
	consoleFormToken = regexp.MustCompile(`name="csrf" value="([^"]+)"`)
	consoleTag       = regexp.MustCompile(`<[^>]*>`)
	// consoleBarred finds what the policy would block: an inline script, style or handler, or a file from elsewhere.
	consoleBarred = regexp.MustCompile(`<style|<script[^>]*>[^<]|<[a-z][^<>"]*("[^"]*"[^<>"]*)* (style|on[a-z]+)=|<(script|link|img)[^>]* (src|href)="(https?:)?//`)
)

// consoleUser makes a browser's requests, follows no redirect, and holds every page to the content security policy.
type consoleUser struct {
	t            testing.TB
	url          string
	cookie, csrf string
}

// consoleSignIn takes a node's URL, and a client's secret or a user's token.
func consoleSignIn(t testing.TB, node, credential string) consoleUser {
	t.Helper()
	u := consoleUser{t: t, url: node}
	answer := u.post("/console/sign-in", url.Values{"credential": {credential}})
	answer.expect(t, http.StatusSeeOther)
	u.cookie, _, _ = strings.Cut(answer.header.Get("Set-Cookie"), ";")
	u.csrf = consoleFormToken.FindStringSubmatch(u.get("/console/no-such-page").body)[1]
	return u
}

func (u consoleUser) get(path string) wireAnswer {
	u.t.Helper()
	return u.send(http.MethodGet, path, "")
}

// post adds the sign-in's form token, unless the form has one.
func (u consoleUser) post(path string, form url.Values, edits ...func(*http.Request)) wireAnswer {
	u.t.Helper()
	body := form.Encode()
	if !form.Has("csrf") {
		body += "&csrf=" + u.csrf
	}
	return u.send(http.MethodPost, path, body, edits...)
}

// follow gets the page that an answer redirects to.
func (u consoleUser) follow(answer wireAnswer) wireAnswer {
	u.t.Helper()
	answer.expect(u.t, http.StatusSeeOther)
	path, _, _ := strings.Cut(answer.header.Get("Location"), "#")
	return u.get(path)
}

func (u consoleUser) send(method, path, body string, edits ...func(*http.Request)) wireAnswer {
	u.t.Helper()
	r := harness.Must(http.NewRequestWithContext(u.t.Context(), method, u.url+path, strings.NewReader(body)))(u.t)
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	r.Header.Set("Cookie", u.cookie)
	for _, edit := range edits {
		edit(r)
	}
	answer := answerTo(u.t, http.DefaultTransport, r)
	if policy := answer.header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		u.t.Errorf("%s has the policy %q", path, policy)
	}
	if barred := consoleBarred.FindString(answer.body); barred != "" && strings.HasPrefix(answer.header.Get("Content-Type"), "text/html") {
		u.t.Errorf("%s has %s", path, barred)
	}
	return answer
}

// consoleText is what a page reads as, with one space wherever it has tags or blanks.
func consoleText(page wireAnswer) string {
	return strings.Join(strings.Fields(html.UnescapeString(consoleTag.ReplaceAllString(page.body, " "))), " ")
}
