//go:build external

package e2e

import (
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/countersign-engine/countersign/contracts"
)

func opsSignIn(tab consoleTab, address, secret, heading string) {
	tab.t.Helper()
	tab.open(address)
	tab.until(`document.querySelector("[name=credential]")`)
	tab.tabTo("[name=credential]")
	tab.press(secret + kb.Enter)
	tab.await("h1", heading)
}

func opsPress(tab consoleTab, selector, outcome string) {
	tab.t.Helper()
	tab.tabTo(selector)
	tab.press(kb.Enter)
	tab.await("main", outcome)
}

func TestExternalConsole_AnUnknownIsResolvedAndACatalogPublishedByKeyboard(t *testing.T) {
	t.Parallel()
	s, tab := opsSite(t), consoleBrowser(t)
	opsDoubt(t, s, "s-1")
	doubt := opsDoubt(t, s, "s-2")
	expectProblem(t, errorOf(s.As(foreignSecret).Command(t.Context(), doubt.CommandID)), contracts.CodeForbidden)
	expectProblem(t, errorOf(s.As(kioskSecret).Backlog(t.Context())), contracts.CodeForbidden)
	opsSignIn(tab, s.URL+"/console/commands", chiefSecret, "Commands")
	tab.look("ops-queue")
	opsPress(tab, "td a", "Evidence")
	opsPress(tab, "button[value=reveal]", "the gateway broke "+opsMarkup)
	opsPress(tab, "button[value=ask]", "ask later")
	tab.tabTo("[name=state]")
	tab.press(kb.ArrowDown + kb.Enter)
	tab.until(`document.activeElement.matches("textarea")`)
	tab.press("Not in the ledger")
	tab.look("ops-command")
	opsPress(tab, "button[value=resolve]", "This was not done")
	awaitState(t, s.As(operatorSecret), doubt.CommandID, contracts.StateFailed)
	opsPress(tab, `nav a[href$="/security"]`, "Security events")
	tab.look("ops-security")

	opsPress(tab, `nav a[href$="/versions"]`, "Catalog versions")
	opsPress(tab, "a.primary", "Check, then publish")
	retype := func(old, text string) {
		tab.tabTo("textarea")
		tab.until(`((e, s) => (e.setSelectionRange(e.value.indexOf(s), e.value.indexOf(s) + s.length), true))(document.activeElement, "` + old + `")`)
		tab.press(text)
	}
	retype("L1", "L7")
	opsPress(tab, "button[value=check]", "cannot be published")
	opsPress(tab, "[data-line]", "Go to line")
	tab.until(`((e) => e.value.slice(e.selectionStart, e.selectionEnd).trim())(document.activeElement) === "risk: L7"`)
	tab.look("catalog-fault")
	retype("L7", "L2")
	opsPress(tab, "button[value=check]", "is valid")
	tab.look("catalog-check")
	opsPress(tab, "button[value=publish]", "What it changed")
	tab.look("catalog-version")
	opsPress(tab, `nav a[href$="/versions"]`, "Catalog versions")
	tab.look("catalog-versions")

	busy := opsBusyDay(t)
	opsSignIn(tab, busy.URL+"/console/usage", kioskSecret, "Usage")
	tab.look("ops-usage")
	opsPress(tab, `nav a[href$="/health"]`, "Projection lag")
	tab.look("ops-health")
	opsPress(tab, `nav a[href$="/catalog"]`, "Agents")
	tab.look("catalog")
}
