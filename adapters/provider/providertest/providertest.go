// Package providertest runs fake model providers on loopback. They speak the real wire formats, and say what a script
// tells them to.
package providertest

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/countersign-engine/countersign/adapters/egress"
	"github.com/countersign-engine/countersign/domain/catalog"
)

const (
	// WrongKey is the one key that the fakes refuse.
	WrongKey = "a-key-that-the-provider-refuses"
	// AppID is a FastGPT app. Any will do, but v2 cannot be stopped without one.
	AppID = "0123456789abcdef01234567"

	maxRecorded = 2000
)

// Loopback lets a client reach the fakes, and them call back.
var Loopback = &catalog.Egress{Networks: []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}}

// Handler answers one request. Returning finishes an answer that has not ended. Handlers may run at the same time.
type Handler func(r *Request, w *Writer)

// Say answers every request with these pieces of text.
func Say(pieces ...string) Handler { return func(_ *Request, w *Writer) { w.Text(pieces...) } }

// Script gives each request to the next handler, and any further requests to the last.
func Script(handlers ...Handler) Handler {
	var served atomic.Int64
	return func(r *Request, w *Writer) { handlers[min(int(served.Add(1)), len(handlers))-1](r, w) }
}

// Cleaner is a test. Whoever passes nil in its place must close the server.
type Cleaner interface{ Cleanup(func()) }

// Server is a running fake.
type Server struct {
	// URL and Kind are for the provider's entry in a catalog.
	URL  string
	Kind catalog.ProviderKind

	server                 *httptest.Server
	handler                Handler
	life                   context.Context
	end                    context.CancelFunc
	transports             egress.Transports
	cancelled, connections atomic.Int64

	mu       sync.Mutex
	requests []*Request
	// running holds the way to stop each FastGPT chat.
	running map[string]context.CancelFunc
}

func start(t Cleaner, kind catalog.ProviderKind, base string, handler Handler, mount func(*Server, *http.ServeMux)) *Server {
	s, mux := &Server{Kind: kind, handler: handler, running: map[string]context.CancelFunc{}}, http.NewServeMux()
	s.life, s.end = context.WithCancel(context.Background())
	mount(s, mux)
	s.server = httptest.NewUnstartedServer(http.StripPrefix(base, mux))
	s.server.Config.ConnState = s.countConnection
	s.server.Start()
	s.URL = s.server.URL + base
	if t != nil {
		t.Cleanup(s.Close)
	}
	return s
}

func (s *Server) countConnection(_ net.Conn, state http.ConnState) {
	if state == http.StateNew {
		s.connections.Add(1)
	}
}

// Close ends every wait, and stops the server.
func (s *Server) Close() {
	s.end()
	s.server.CloseClientConnections()
	s.server.Close()
}

// Generous are timeouts that a busy machine does not reach.
var Generous = catalog.Timeouts{Connect: time.Minute, FirstToken: time.Minute, Gap: time.Minute, Total: time.Hour}

// Provider describes the fake as a compiled catalog would.
func (s *Server) Provider() *catalog.Provider {
	p := &catalog.Provider{Name: "fake", Kind: s.Kind, URL: s.URL, APIKey: "a-key-for-the-fake", Models: []string{"small"}, Timeouts: Generous}
	if s.Kind == catalog.FastGPT {
		p.AppID, p.Models = AppID, nil
	}
	return p
}

// Requests lists the latest 2,000 that reached the handler, oldest first.
func (s *Server) Requests() []*Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Cancelled counts the requests that were cancelled.
func (s *Server) Cancelled() int { return int(s.cancelled.Load()) }

// Connections counts the connections that have been opened.
func (s *Server) Connections() int { return int(s.connections.Load()) }

// run plays the script for a request, which is cancelled if the context ends before its answer does.
func (s *Server) run(ctx context.Context, r *Request, out *output, d dialect) {
	s.mu.Lock()
	s.requests = append(s.requests[max(len(s.requests)+1-maxRecorded, 0):], r)
	s.mu.Unlock()
	unwatch := context.AfterFunc(ctx, func() {
		s.cancelled.Add(1)
		r.cancelled.Store(true)
	})
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.life, cancel)()
	w := &Writer{ctx: ctx, server: s, request: r, out: out, dialect: d, unwatch: unwatch, usage: DefaultUsage}
	s.handler(r, w)
	w.Finish()
}
