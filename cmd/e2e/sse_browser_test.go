//go:build external

package e2e

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

// ssePage never closes or reopens its EventSource. It reports all that happens to it, in order.
const ssePage = `<!doctype html><script>
let reported = Promise.resolve();
const report = line => reported = reported.then(() => fetch("/report", {method: "POST", body: line + "\n"}));
const source = new EventSource(new URLSearchParams(location.search).get("events"));
for (const kind of ["turn_started", "message_delta", "semantic_result", "turn_completed"]) {
  source.addEventListener(kind, e => report(e.lastEventId + " " + kind + " " + e.data));
}
source.onopen = () => report("open");
source.onerror = () => report(source.readyState === EventSource.CLOSED ? "closed" : "dropped");
</script>`

// sseTab is a page on an origin of its own.
type sseTab struct {
	origin  string
	reports harness.Output
}

func sseServePage(t *testing.T) *sseTab {
	tab, mux := new(sseTab), http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, ssePage) })
	mux.HandleFunc("POST /report", func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(&tab.reports, r.Body) })
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	tab.origin = server.URL
	return tab
}

func (tab *sseTab) open(t *testing.T, eventsURL string) {
	t.Helper()
	harness.Check(t, chromedp.Do(consoleBrowser(t).ctx, chromedp.Navigate(tab.origin+"/?events="+url.QueryEscape(eventsURL))))
}

func (tab *sseTab) await(t *testing.T, text string, times int) {
	t.Helper()
	harness.Eventually(t, "the page reports "+text, func() bool { return strings.Count(tab.reports.String(), text) >= times })
}

func TestExternalSSE08_AnEventSourceOnAnotherOriginReconnectsAndStopsAtTheEnd(t *testing.T) {
	t.Parallel()
	tab := sseServePage(t)
	s := ssePlan(t, tab.origin)
	s.Node = s.config.Start(t)
	relay := httputil.NewSingleHostReverseProxy(harness.Must(url.Parse(s.URL))(t))
	relay.ErrorLog = log.New(io.Discard, "", 0)
	proxy := httptest.NewServer(relay)
	t.Cleanup(proxy.Close)
	user := s.patient("patient-1")
	turn := s.begin(t, user, "talker", sseEvents)
	tab.open(t, proxy.URL+sseExpectTurn(t, user, turn.id, contracts.TurnRunning, "").EventsURL)
	tab.await(t, "turn_started", 1)
	turn.say("One.")
	tab.await(t, "One.", 1)

	proxy.CloseClientConnections()
	tab.await(t, "open\n", 2)
	// A reader that joins later has its heartbeats later, so the page has had one before the second cut.
	sseFollow(t, user, sseEvents, turn.id, contracts.After(2)).expectHeartbeats(2)
	proxy.CloseClientConnections()
	turn.say(" Two.")
	tab.await(t, "Two.", 1)
	turn.finish()
	tab.await(t, "closed\n", 1)

	got := strings.NewReplacer("open\n", "", "dropped\n", "").Replace(tab.reports.String())
	if want := sseTranscript(turn.frames) + "closed\n"; got != want {
		t.Errorf("the page reported\n%swant\n%s", got, want)
	}
}

func TestExternalSSE08_AnEventSourceOnAnUnlistedOriginGetsNothing(t *testing.T) {
	t.Parallel()
	s, tab := sseStart(t), sseServePage(t)
	user := s.patient("patient-1")
	tab.open(t, s.URL+sseTalk(t, user, sseConverse(t, user, "talker"), contracts.TurnRequest{Text: "Hello"}).EventsURL)
	tab.await(t, "closed\n", 1)
	if got := tab.reports.String(); got != "closed\n" {
		t.Errorf("the page reported\n%s", got)
	}
}
