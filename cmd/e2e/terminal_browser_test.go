//go:build external

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/countersign-engine/countersign/adapters/hospital"
	"github.com/countersign-engine/countersign/adapters/localpg/pgtest"
	"github.com/countersign-engine/countersign/adapters/terminal"
	"github.com/countersign-engine/countersign/cmd/internal/demo"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

const terminalMarkup = `<img src=x onerror=alert(1)><b>$&`

// terminalTab is a tab that is worked by keyboard alone.
type terminalTab struct{ consoleTab }

func (tab terminalTab) ready() {
	tab.t.Helper()
	tab.until(`!window.stale && document.querySelector("#send").ariaDisabled === "false"`)
}

func (tab terminalTab) enter(selector string) {
	tab.t.Helper()
	tab.tabTo(selector)
	tab.press(kb.Enter)
}

func (tab terminalTab) say(text string) {
	tab.t.Helper()
	tab.ready()
	tab.tabTo("#words")
	tab.press(text + kb.Enter)
}

func (tab terminalTab) reload() {
	tab.t.Helper()
	consoleRun(tab.consoleTab, chromedp.Evaluate[bool](`location.reload(), window.stale = true`))
	tab.until("!window.stale")
}

func (tab terminalTab) count(selector string, want int) {
	tab.t.Helper()
	tab.until(fmt.Sprintf("document.querySelectorAll(%q).length === %d", selector, want))
}

func (tab terminalTab) attribute(selector, name string) string {
	tab.t.Helper()
	return consoleRun(tab.consoleTab, chromedp.Evaluate[string](fmt.Sprintf("document.querySelector(%q).getAttribute(%q)", selector, name)))
}

// terminalSite is the demo's page before a node, with a proxy between them.
type terminalSite struct {
	*regPatient
	terminalTab
	proxy *clientProxy
	// fate, if set, decides on the next request that starts a turn.
	fate atomic.Pointer[func(clientAttempt)]
	// outage keeps a turn from being resumed.
	outage atomic.Bool
}

func terminalOpen(t *testing.T, s *regSite, browser consoleTab, edit func(*terminal.Terminal)) *terminalSite {
	site := &terminalSite{regPatient: s.admit(t, regLanguages[0], hospital.Options{}), terminalTab: terminalTab{browser}}
	page := demo.Terminal(func() contracts.Client { return s.As(kioskSecret) })
	page.User.User = site.name
	edit(&page)
	handler := page.Handler()
	site.proxy = clientProxyTo(t, s.URL, func(a clientAttempt) {
		if strings.HasPrefix(a.URL.Path, terminal.Path) {
			handler.ServeHTTP(a.w, a.Request)
		} else if site.outage.Load() && strings.HasPrefix(a.URL.Path, "/v2/turns/") {
			a.cutBefore()
		} else if fate := site.fate.Load(); clientStartsTurn(a) && fate != nil && site.fate.CompareAndSwap(fate, nil) {
			(*fate)(a)
		} else {
			a.pass()
		}
	})
	browser.open(page.Link(site.proxy.URL))
	browser.until(fmt.Sprintf(`location.href === %q`, site.proxy.URL+terminal.Path))
	site.ready()
	return site
}

// lastSeen is what the page last said that its user had seen.
func (s *terminalSite) lastSeen(t *testing.T) contracts.Seen {
	var request contracts.TurnRequest
	for _, a := range s.proxy.saw("/turns") {
		if clientStartsTurn(a) {
			request = contracts.TurnRequest{Seen: new(contracts.Seen)}
			harness.Check(t, json.Unmarshal([]byte(a.body), &request))
		}
	}
	return *request.Seen
}

func TestExternalTerminal_InChromium(t *testing.T) {
	t.Parallel()
	s, browser := regStart(t, ""), consoleBrowser(t)
	terminalSettlesADoubtInChinese(t, terminalOpen(t, s, browser, func(*terminal.Terminal) {}))
	terminalShowsMarkupAsText(t, terminalOpen(t, s, browser, func(page *terminal.Terminal) {
		page.User.Attributes = json.RawMessage(asText(t, map[string]string{"name": terminalMarkup}))
		page.User.TTLSeconds = 2
	}))
	terminalBooksThroughADropAndReloads(t, terminalOpen(t, s, browser, func(*terminal.Terminal) {}))
}

func terminalBooksThroughADropAndReloads(t *testing.T, s *terminalSite) {
	tab := s.terminalTab
	tab.look("terminal-welcome")
	// The proxy holds the answer back after its first words, so that the button is pressed in the middle of it.
	s.fate.Store(new(func(a clientAttempt) { a.passFrames(2, func() { <-a.Context().Done() }) }))
	s.outage.Store(true)
	tab.enter("#suggestions button")
	tab.count(".trace", 1)
	tab.enter("#drop")
	tab.await("#line", "Connection lost")
	tab.look("terminal-dropped")
	s.outage.Store(false)
	tab.await(".resumed", "Nothing was lost")
	tab.await(".tile:nth-child(2) strong", "Dr. Bravo")
	tab.await("#announcements", "2. Dr. Bravo")
	tab.look("terminal-tiles")

	// The first reload comes before any frame, and the second while the hospital has yet to hold the slot.
	holding, release := harness.Held(s.ward.ServeHTTP)
	s.ward.instead.Store("/holds", holding)
	s.fate.Store(new(func(a clientAttempt) { a.passFrames(-1, func() { <-a.Context().Done() }) }))
	slot := tab.attribute(".tile:nth-child(2)", "data-id")
	tab.ready()
	tab.enter(".tile:nth-child(2)")
	harness.Eventually(t, "the tap has been sent", func() bool { return s.fate.Load() == nil })
	for range 2 {
		tab.reload()
		tab.count(".trace", 2)
	}
	release()
	tab.await(".command [role=timer]", "Time left")
	tab.await(".chosen strong", "Dr. Bravo")
	tab.count(".said", 2)
	tab.await("li:last-child .said", "Dr. Bravo")
	tab.look("terminal-confirm")
	s.expectLedger("hold " + slot)

	tab.ready()
	tab.enter("[data-act=confirm]")
	tab.await("#announcements", "All done. an appointment")
	tab.reload()
	tab.await(".command h2", "All done")
	tab.look("terminal-booked")
	s.expectLedger("hold "+slot, "book "+slot)

	booking := harness.Must(s.Commands(t.Context(), contracts.StateSucceeded, contracts.Page{}))(t).Items[0]
	tab.tabTo("li:last-child .trace")
	// The link is followed in this tab, which is the one that the test can see.
	consoleRun(tab.consoleTab, chromedp.Evaluate[string](`location.href = document.activeElement.href`))
	tab.until(fmt.Sprintf("location.pathname === %q", "/console/traces/"+booking.TraceID))
	tab.await("main", "book")
	tab.await("main", booking.TraceID)
	for _, a := range s.proxy.saw("") {
		if strings.Contains(a.URL.String(), "eyJ") {
			t.Errorf("a token is in the address %s", a.URL)
		}
	}
}

func terminalSettlesADoubtInChinese(t *testing.T, s *terminalSite) {
	tab := s.terminalTab
	tab.enter("#language")
	tab.await("#welcome", "您好")
	tab.look("terminal-zh-welcome")
	tab.say(s.search)
	tab.await(".tile:nth-child(2) strong", "乙医生")
	slot := tab.attribute(".tile:nth-child(2)", "data-id")
	regExpectSame(t, "seen at first", s.lastSeen(t), contracts.Seen{})
	tab.say(s.second)
	tab.await(".command h2", "请确认")
	regExpectSame(t, "seen of the list", s.lastSeen(t), contracts.Seen{ResultVersion: 1})
	tab.look("terminal-zh-confirm")

	tab.enter("#text-only")
	tab.count(".tile, .choices", 0)
	tab.await(".answer", "第2个")
	tab.look("terminal-zh-text")
	digest := tab.attribute(".command", "data-digest")
	s.ward.silent.Store(true)
	s.ward.fault(t, hospital.OperationBook, hospital.FaultCommitThenHangUp)
	tab.say(s.yes)
	tab.await(".command h2", "正在向医院核实")
	regExpectSame(t, "seen of the booking", s.lastSeen(t), contracts.Seen{ResultVersion: 1, Digest: digest})
	tab.enter("#text-only")
	tab.look("terminal-zh-unknown")
	s.ward.silent.Store(false)
	tab.await(".command h2", "办理成功")
	tab.await("#announcements", "办理成功")
	s.expectLedger("hold "+slot, "book "+slot)
}

// Its token lives for two seconds, so it also has to be renewed on the way.
func terminalShowsMarkupAsText(t *testing.T, s *terminalSite) {
	tab := s.terminalTab
	slot := hospital.Slot{SlotID: "s-1", Date: regDay(1), Time: "09:00", Doctor: hospital.Doctor{Name: terminalMarkup, Department: "respiratory", Title: "chief"}}
	s.ward.instead.Store("/slots/search", harness.Answer(http.StatusOK, asText(t, hospital.FindSlotsAnswer{Slots: []hospital.Slot{slot}})))
	s.ward.instead.Store("/holds", harness.Answer(http.StatusOK, `{"holdId":"h-1","expiresAt":"2999-01-01T00:00:00Z"}`))
	tab.say("respiratory " + terminalMarkup)
	tab.await(".said", terminalMarkup)
	tab.await(".tile strong", terminalMarkup)
	tab.ready()
	tab.enter(".tile")
	tab.await("li:last-child .answer", terminalMarkup)
	tab.await(".summary", "for "+terminalMarkup+" with "+terminalMarkup)
	tab.count("main img, .said b, .answer b, .tile b, .summary b, #announcements b", 0)
	harness.Eventually(t, "the page has renewed its token", func() bool { return len(s.proxy.saw("/session")) > 2 })
	tab.ready()
	tab.enter("[data-act=cancel]")
	tab.await(".command h2", "Cancelled")

	tab.open(s.proxy.URL + terminal.Path + "#a-key-of-an-earlier-demo")
	tab.await("#trouble", "not signed in")
	tab.look("terminal-signed-out")
}

func TestExternalTerminal_TheDemosLinksOpenBothPagesSignedIn(t *testing.T) {
	t.Parallel()
	running := harness.Launch(t, nil, "demo", "--data", pgtest.Dir(t), "--listen", "127.0.0.1:0")
	harness.Eventually(t, "it is serving", func() bool { return running.Exited() || strings.Contains(running.Stdout.String(), "countersign chat") })
	links := terminalLinks.FindStringSubmatch(running.Stdout.String())
	if links == nil {
		t.Fatal("the demo printed no links")
	}
	tab := terminalTab{consoleBrowser(t)}
	tab.open(links[1])
	tab.ready()
	tab.enter("#drop")
	tab.await("#line", "will drop")
	tab.say("I want to pay a bill")
	tab.await(".tile", "yuan")
	tab.count("#drop[aria-pressed=false]", 1)
	tab.ready()
	tab.look("terminal-bills")
	tab.enter("#restart")
	tab.count(".said", 0)
	tab.open(links[4])
	tab.until(`location.pathname === "/console/"`)
}
