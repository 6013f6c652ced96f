// Package flowtest runs a fake Flowable on loopback. It speaks the part of the REST API that flow actions use, and
// keeps Flowable's gaps: a business key is not unique, and anybody may complete any task.
package flowtest

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"

	"github.com/golang-jwt/jwt/v5"
)

// The one service account that the fake knows.
const (
	Account  = "rest-admin"
	Password = "rest-password-0123456789"
)

// Op is a kind of request.
type Op string

// The kinds. Those that change something are writes.
const (
	Start    Op = "start"
	Comment  Op = "comment"
	Complete Op = "complete"
	Claim    Op = "claim"
	// Read is any request for a definition, a running process or a task, and History any for the past.
	Read    Op = "read"
	History Op = "history"
)

// Request is one that the engine has received, whatever came of it.
type Request struct {
	Op Op
	// Target is the path and query.
	Target string
	Header http.Header
	Body   string
}

// Fault answers in the engine's place. Calling serve lets the request take effect.
type Fault func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc)

// LoseAnswer lets the request take effect, and hangs up.
func LoseAnswer(_ http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
	serve(httptest.NewRecorder(), r)
	panic(http.ErrAbortHandler)
}

// Stall lets the request take effect, and then says nothing until its client has gone.
func Stall(_ http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
	serve(httptest.NewRecorder(), r)
	<-r.Context().Done()
}

// Answer answers so, with no effect.
func Answer(status int, body string) Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// Cleaner is a test.
type Cleaner interface{ Cleanup(func()) }

// Engine is a running fake. It is safe for concurrent use.
type Engine struct {
	// URL is the root of the REST API.
	URL string

	mu       sync.Mutex
	requests []Request
	faults   map[Op]Fault
	// key is set for a flow service that takes delegated tokens.
	key      []byte
	audience string

	definitions []*definition
	processes   []*Process
	tasks       []*Task
}

const root = "/flowable-rest/service"

// New starts an engine that has no definitions, and takes the service account.
func New(t Cleaner) *Engine {
	e := &Engine{faults: map[Op]Fault{}}
	routes := e.routes()
	server := httptest.NewServer(http.StripPrefix(root, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		e.receive(r)(w, r, routes.ServeHTTP)
	})))
	e.URL = server.URL + root
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return e
}

// Delegate makes the engine a flow service, which stock Flowable is not: it takes only tokens signed with the key,
// and lets only a task's assignee comment on it or complete it.
func (e *Engine) Delegate(key, audience string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.key, e.audience = []byte(key), audience
}

// Break puts a fault before every request of the kind. Nil mends it.
func (e *Engine) Break(op Op, fault Fault) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.faults[op] = fault
}

// Requests returns those of the given kinds in order of arrival, or all of them.
func (e *Engine) Requests(ops ...Op) []Request {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(e.requests), func(r Request) bool { return len(ops) > 0 && !slices.Contains(ops, r.Op) })
}

// Ledger returns every write that has arrived.
func (e *Engine) Ledger() []Request { return e.Requests(Start, Comment, Complete, Claim) }

// receive records the request, and returns the way to serve it.
func (e *Engine) receive(r *http.Request) Fault {
	body, _ := io.ReadAll(r.Body) // Half a body is refused as any malformed one is.
	r.Body = io.NopCloser(bytes.NewReader(body))
	op := opOf(r, body)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.requests = append(e.requests, Request{op, r.URL.RequestURI(), r.Header.Clone(), string(body)})
	if fault := e.faults[op]; fault != nil {
		return fault
	}
	return func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) { serve(w, r) }
}

func opOf(r *http.Request, body []byte) Op {
	var asked order
	switch path := r.URL.Path; {
	case strings.HasPrefix(path, "/history/"):
		return History
	case r.Method == http.MethodGet:
		return Read
	case strings.HasSuffix(path, "/process-instances"):
		return Start
	case strings.HasSuffix(path, "/comments"):
		return Comment
	case json.Unmarshal(body, &asked) == nil && asked.Action == string(Claim):
		return Claim
	}
	return Complete
}

// authenticate returns the user that a delegated token names, or the service account.
func (e *Engine) authenticate(r *http.Request) (user string, ok bool) {
	if e.key == nil {
		user, password, _ := r.BasicAuth()
		return user, user == Account && password == Password
	}
	var claims jwt.RegisteredClaims
	_, err := jwt.ParseWithClaims(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), &claims,
		func(*jwt.Token) (any, error) { return e.key, nil },
		jwt.WithValidMethods([]string{"HS256"}), jwt.WithAudience(e.audience), jwt.WithExpirationRequired())
	return claims.Subject, err == nil
}
