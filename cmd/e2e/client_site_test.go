package e2e

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
)

// clientAttempt is one request that reached the proxy.
type clientAttempt struct {
	*http.Request
	at   time.Time
	body string
	// repeats counts the earlier ones with the same method, path and body.
	repeats int

	w     http.ResponseWriter
	relay httputil.ReverseProxy
}

// clientProxy stands before a node, and leaves each request's fate to a test.
type clientProxy struct {
	*httptest.Server
	mu       sync.Mutex
	attempts []clientAttempt
}

func clientProxyTo(t *testing.T, node string, fate func(clientAttempt)) *clientProxy {
	target, p := harness.Must(url.Parse(node))(t), new(clientProxy)
	relay := httputil.ReverseProxy{ErrorLog: log.New(io.Discard, "", 0), Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }}
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // The node refuses a request that has lost its end.
		r.Body = io.NopCloser(bytes.NewReader(body))
		// On a connection that it reuses, an HTTP library may repeat a request by itself.
		w.Header().Set("Connection", "close")
		fate(p.record(clientAttempt{Request: r, at: time.Now(), body: string(body), w: w, relay: relay}))
	}))
	t.Cleanup(func() {
		p.CloseClientConnections()
		p.Close()
	})
	return p
}

func (p *clientProxy) record(a clientAttempt) clientAttempt {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, earlier := range p.attempts {
		if earlier.name() == a.name() {
			a.repeats++
		}
	}
	p.attempts = append(p.attempts, a)
	return a
}

// saw returns the attempts whose path ends so.
func (p *clientProxy) saw(suffix string) []clientAttempt {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(p.attempts), func(a clientAttempt) bool { return !a.to(suffix) })
}

func (p *clientProxy) expectAttempts(t *testing.T, suffix string, want int) {
	t.Helper()
	if got := len(p.saw(suffix)); got != want {
		t.Errorf("%s was asked %d times, want %d", suffix, got, want)
	}
}

func (p *clientProxy) expectOneKeyEach(t *testing.T) {
	t.Helper()
	keys := map[string]string{}
	for _, a := range p.saw("") {
		key := a.Header.Get("Idempotency-Key")
		if first, repeated := keys[a.name()]; repeated && first != key {
			t.Errorf("%s was sent under the keys %q and %q", a.name(), first, key)
		}
		keys[a.name()] = key
	}
}

func (a clientAttempt) name() string          { return a.Method + " " + a.URL.Path + " " + a.body }
func (a clientAttempt) to(suffix string) bool { return strings.HasSuffix(a.URL.Path, suffix) }
func (a clientAttempt) pass()                 { a.relay.ServeHTTP(a.w, a.Request) }
func (a clientAttempt) cutBefore()            { panic(http.ErrAbortHandler) }

// cutAfter lets the node answer, and closes the connection in place of that answer.
func (a clientAttempt) cutAfter() {
	a.relay.ModifyResponse = func(*http.Response) error { return errors.New("cut") }
	a.relay.ErrorHandler = clientHangUp
	a.pass()
}

func clientHangUp(w http.ResponseWriter, r *http.Request, _ error) { harness.HangUp(w, r) }

// passFrames passes that many frames of a stream and half of the next, and cuts it once then returns.
func (a clientAttempt) passFrames(count int, then func()) {
	a.relay.ErrorHandler = clientHangUp
	a.relay.ModifyResponse = func(answer *http.Response) error {
		a.w.Header().Set("Content-Type", answer.Header.Get("Content-Type"))
		a.w.WriteHeader(answer.StatusCode)
		for lines := bufio.NewScanner(answer.Body); count >= 0 && lines.Scan(); {
			if line := lines.Text() + "\n"; len(line) > 1 {
				if count--; count < 0 {
					line = line[:len(line)/2]
				}
				_, _ = io.WriteString(a.w, line)
			}
		}
		_ = http.NewResponseController(a.w).Flush()
		then()
		return errors.New("cut")
	}
	a.pass()
}

func (a clientAttempt) answer(status int, retryAfter, body string) {
	a.w.Header().Set("Retry-After", retryAfter)
	harness.Answer(status, body)(a.w, a.Request)
}
