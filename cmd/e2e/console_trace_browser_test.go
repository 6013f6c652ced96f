//go:build external

package e2e

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/countersign-engine/countersign/adapters/console"
	"github.com/countersign-engine/countersign/adapters/hospital"
)

func TestExternalConsole_ABookingIsReplayedByKeyboardAlone(t *testing.T) {
	t.Parallel()
	const markup = `<b id="made">bold</b>`
	s := regStart(t, "")
	p := s.admit(t, regLanguages[1], hospital.Options{})
	p.say("hello " + markup)
	list, booking := p.reachBooking()
	p.say(p.yes)
	tab := consoleBrowser(t)

	tab.open(s.URL + "/console/")
	tab.await("h1", "Sign in")
	tab.look("sign-in")
	tab.tabTo("[name=credential]")
	tab.press(kioskSecret + kb.Enter)
	tab.await("h1", "Traces")
	tab.look("traces")
	tab.tabTo("[name=id]")
	tab.press(booking.CommandID + kb.Enter)
	tab.await("h1", "book")
	expectSilentOn(t, tab.text("main"), p.name)
	tab.look("trace-hidden")

	tab.tabTo("#reveal button")
	tab.press(kb.Enter)
	tab.await(".story", p.name)
	tab.look("trace")
	tab.tabTo("[type=range]")
	tab.press(kb.Home)
	tab.await("output", "Step 1 of")
	expectMentions(t, tab.text("#task"), "CHOOSING")
	tab.press(kb.ArrowRight)
	tab.await("#task .changed", "HOLDING")
	tab.tabTo("#steps [aria-current]")
	tab.press(kb.ArrowDown + kb.ArrowDown)
	tab.await("#steps :focus .n", "4")
	tab.do(chromedp.Reload())
	tab.await("output", "Step 4 of")
	tab.tabTo("[type=range]")
	tab.press(kb.End)
	tab.await("#task", "COMPLETED")

	tab.tabTo(`.traces a[href$="` + list.TraceID + `"]`)
	tab.press(kb.Enter)
	tab.await("h1", "A turn with registration")
	tab.tabTo("#reveal button")
	tab.press(kb.Enter)
	tab.await("#screen", markup)
	tab.until(`!document.getElementById("made")`)
	tab.look("trace-search")

	tab.tabTo(".account button")
	tab.press(kb.Enter)
	tab.await("h1", "Sign in")
}

func TestExternalConsole_ALinkSignsInAndOutcomesDifferByMoreThanColour(t *testing.T) {
	t.Parallel()
	s := newSite(t, replayCatalog(t))
	made, tab := replayOutcomes(t, s), consoleBrowser(t)
	tab.open(console.Link(s.URL, analystSecret, replayPath("nothing")))
	tab.await("h1", "No such trace")
	expectSilentOn(t, consoleRun(tab, chromedp.Location()), analystSecret)
	tab.look("missing")

	looks := map[string]bool{}
	for state, c := range made {
		tab.open(s.URL + replayPath(c.TraceID))
		tab.await("h1 + .badge", string(state))
		looks[consoleRun(tab, chromedp.Evaluate[string](`getComputedStyle(document.querySelector("h1 + .badge"), "::before").content`))] = true
		tab.look("trace-" + strings.ToLower(string(state)))
	}
	if len(looks) != len(made) {
		t.Errorf("%d states have only the signs %v", len(made), looks)
	}
	tab.open(s.URL + "/console/")
	tab.await("h1", "Traces")
	tab.look("outcomes")
	tab.open(s.URL + "/console/nothing")
	tab.await("h1", "There is no such page")
	tab.look("problem")
}

// BenchmarkExternalConsoleTrace counts until Chromium has loaded the page and painted it.
func BenchmarkExternalConsoleTrace(b *testing.B) {
	n, id := replayLongTrace(b, 5000)
	tab := consoleBrowser(b)
	tab.open(console.Link(n.URL, analystSecret, replayPath(id)))
	tab.await("output", "of 5000")
	tab.look("trace-long")
	painted := chromedp.Evaluate[bool](`new Promise(done => requestAnimationFrame(() => setTimeout(done, 0, true)))`, chromedp.EvalAwaitPromise)
	for b.Loop() {
		tab.do(chromedp.Reload())
		consoleRun(tab, painted)
	}
}
