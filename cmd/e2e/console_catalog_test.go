package e2e

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
)

const catalogEditor = "/console/catalog/versions/new"

var catalogFields = regexp.MustCompile(`(?s)name="basedOn" value="([^"]*)".*<textarea[^>]*>\n(.*)</textarea>`)

// catalogDraft is the editor's form as a page holds it.
type catalogDraft struct{ basedOn, source string }

func catalogDraftIn(page wireAnswer) catalogDraft {
	found := catalogFields.FindStringSubmatch(page.body)
	return catalogDraft{found[1], html.UnescapeString(found[2])}
}

func (d catalogDraft) with(t *testing.T, edits ...string) catalogDraft {
	t.Helper()
	return catalogDraft{d.basedOn, edited(t, d.source, edits...)}
}

// form has a browser's line ends.
func (d catalogDraft) form(button string, more ...string) url.Values {
	form := url.Values{"do": {button}, "basedOn": {d.basedOn}, "source": {strings.ReplaceAll(d.source, "\n", "\r\n")}}
	for i := 0; i < len(more); i += 2 {
		form.Set(more[i], more[i+1])
	}
	return form
}

func TestConsole_TheCatalogShowsOneTenantAsWritten(t *testing.T) {
	t.Parallel()
	s := planSite(t, edited(t, usualCatalog, "description: Hold a slot", "description: \"Hold at ${WARD} "+opsMarkup+"\"",
		"/hold\"", "/hold?key=written-in\"", "    tenant: grace\n", "    tenant: ${OTHER}\n    description: Only for the other\n"))
	s.config.Env = append(s.config.Env, "WARD=ward-nine", "OTHER=grace")
	s.Node = s.config.Start(t)
	for _, secret := range []string{operatorSecret, adminSecret} {
		text := opsRead(t, consoleSignIn(t, s.URL, secret).get("/console/catalog"), http.StatusOK, "Hold at ${WARD} "+opsMarkup, "slotId", "Has a status call")
		expectSilentOn(t, text, "ward-nine", "written-in", "127.0.0.1", "sha256", "Only for the other")
	}
	expectSilentOn(t, opsRead(t, consoleSignIn(t, s.URL, foreignSecret).get("/console/catalog"), http.StatusOK, "Only for the other"), "Hold at", "Book a slot")
	admin := consoleSignIn(t, s.URL, adminSecret)
	for _, path := range []string{catalogEditor, "/console/catalog/versions/1"} {
		expectSilentOn(t, opsRead(t, admin.get(path), http.StatusOK, "${DOWNSTREAM}/book", opsMarkup), "ward-nine", s.downstream.URL, kioskSecret)
	}
}

func TestConsole_AnAdminChecksComparesAndPublishes(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	admin := consoleSignIn(t, s.URL, adminSecret)
	expectVersions := func(want int) {
		t.Helper()
		expectSame(t, harness.Must(s.As(adminSecret).CatalogOutline(t.Context()))(t).Version, want)
	}
	first := catalogDraftIn(admin.get(catalogEditor))
	expectMentions(t, first.source, "tools:\n  - name: find\n    tenant: mercy\n    risk: L0\n")
	opsRead(t, admin.post(catalogEditor, first.form("check")), http.StatusOK, "is valid", "There are none")

	broken := first.with(t, "risk: L1", "risk: L7 # </textarea>"+opsMarkup, "clients:\n", "\nclients:\n")
	before, _, _ := strings.Cut(broken.source, "L7")
	line := 1 + strings.Count(before, "\n")
	for button, status := range map[string]int{"check": http.StatusOK, "publish": http.StatusUnprocessableEntity} {
		page := admin.post(catalogEditor, broken.form(button))
		opsRead(t, page, status, fmt.Sprintf("line %d: tools[1].risk", line))
		expectSame(t, catalogDraftIn(page), broken)
	}

	ours, theirs := first.with(t, "Hold a slot", opsMarkup), first.with(t, "Book a slot", "Book a visit")
	opsRead(t, admin.post(catalogEditor, theirs.form("check")), http.StatusOK, "- description: Book a slot + description: Book a visit")
	for _, button := range []string{"check", "publish"} {
		admin.post(catalogEditor, theirs.form(button, "csrf", "")).expect(t, http.StatusForbidden)
		opsRead(t, consoleSignIn(t, s.URL, operatorSecret).post(catalogEditor, theirs.form(button)), http.StatusForbidden, "scope admin")
	}
	expectVersions(1)
	for range 2 {
		opsRead(t, admin.follow(admin.post(catalogEditor, theirs.form("publish"))), http.StatusOK, "Version 2 In force", "admin at mercy", "+ description: Book a visit")
	}

	stale := admin.post(catalogEditor, ours.form("publish"))
	opsRead(t, stale, http.StatusConflict, "changed while you were editing", "- description: Book a visit")
	expectSame(t, catalogDraftIn(stale), ours)
	admin.post(catalogEditor, ours.form("publish", "basedOn", "")).expect(t, http.StatusConflict)
	expectSilentOn(t, opsRead(t, admin.post(catalogEditor, ours.form("check", "against", "1")), http.StatusOK, "Changes from version 1", opsMarkup), "Book a visit")
	expectSame(t, catalogDraftIn(admin.post(catalogEditor, ours.form("check", "against", "9"))), ours)
	expectVersions(2)

	merged := ours.with(t, "Book a slot", "Book a visit").form("publish", "merged", catalogDraftIn(admin.get(catalogEditor)).basedOn)
	opsRead(t, admin.follow(admin.post(catalogEditor, merged)), http.StatusOK, "Version 3 In force", opsMarkup)
	opsRead(t, admin.get("/console/catalog"), http.StatusOK, "Book a visit", opsMarkup)
	expectSame(t, catalogDraftIn(admin.get(catalogEditor+"?from=1")).source, first.source)
	expectSilentOn(t, opsRead(t, admin.get("/console/catalog/versions?cursor=2"), http.StatusOK, "Version 2", "Version 1"), "Version 3", "In force")
	for _, version := range []string{"0", "4", "x"} {
		opsRead(t, admin.get("/console/catalog/versions/"+version), http.StatusNotFound, "from 1 to 3")
	}
}
