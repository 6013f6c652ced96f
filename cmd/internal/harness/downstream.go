package harness

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Downstream is a stand-in for an outside system. It does not de-duplicate: every request goes into its ledger,
// before it is answered.
type Downstream struct {
	URL string

	mu       sync.Mutex
	ledger   []Received
	handlers map[string]http.HandlerFunc
}

// Received is one request in the ledger.
type Received struct {
	Method, Path, Query, Body string
	Header                    http.Header
	// From is the sender's end of the connection.
	From string
}

// NewDownstream returns a system that answers {"ok":true} wherever it has not been told otherwise.
func NewDownstream(t testing.TB) *Downstream {
	d := &Downstream{handlers: map[string]http.HandlerFunc{}}
	server := httptest.NewServer(http.HandlerFunc(d.serve))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	d.URL = server.URL
	return d
}

func (d *Downstream) serve(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // Part of a request still counts as one.
	r.Body = io.NopCloser(bytes.NewReader(body))
	d.mu.Lock()
	d.ledger = append(d.ledger, Received{r.Method, r.URL.Path, r.URL.RawQuery, string(body), r.Header, r.RemoteAddr})
	handler, ok := d.handlers[firstSegment(r.URL.Path)]
	d.mu.Unlock()
	if !ok {
		handler = Answer(http.StatusOK, `{"ok":true}`)
	}
	handler(w, r)
}

func firstSegment(path string) string {
	first, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	return "/" + first
}

// On sets the handler for a path of one segment, such as /book, and for all below it.
func (d *Downstream) On(path string, handler http.HandlerFunc) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.handlers[path] = handler
}

// Ledger returns the requests so far at or below a path of one segment, or all of them for "".
func (d *Downstream) Ledger(path string) []Received {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(d.ledger), func(r Received) bool { return path != "" && firstSegment(r.Path) != path })
}

// Answer is a handler with a fixed answer.
func Answer(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// Hang is a handler that never answers.
func Hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

// HangUp is a handler that closes the connection without answering.
func HangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

// Held returns a handler that waits until release is called, and then goes on to next.
func Held(next http.HandlerFunc) (handler http.HandlerFunc, release func()) {
	released := make(chan struct{})
	return func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-released:
			next(w, r)
		case <-r.Context().Done():
		}
	}, sync.OnceFunc(func() { close(released) })
}
