// Package httpapi serves the use cases over HTTP. It has no rule of its own.
package httpapi

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/conversation"
	"github.com/countersign-engine/countersign/commands/custody"
	"github.com/countersign-engine/countersign/commands/gateway"
	"github.com/countersign-engine/countersign/commands/knowledge"
	"github.com/countersign-engine/countersign/commands/read"
	"github.com/countersign-engine/countersign/commands/report"
	"github.com/countersign-engine/countersign/commands/signin"
	"github.com/countersign-engine/countersign/commands/task"
	"github.com/countersign-engine/countersign/commands/trace"
	"github.com/countersign-engine/countersign/commands/turn"
	"github.com/countersign-engine/countersign/commands/upkeep"
	"github.com/countersign-engine/countersign/commands/vault"
	"github.com/countersign-engine/countersign/commands/write"
	"github.com/countersign-engine/countersign/contracts"
)

const readyTimeout = 2 * time.Second

var errNotReady = contracts.NewProblem(contracts.CodeUnavailable, "this node cannot take work; its log has the cause under this trace id")

// API is the HTTP face of one node.
type API struct {
	Gate          *access.Gate
	SignIn        signin.Service
	Writes        *write.Service
	Reads         read.Service
	Conversations *conversation.Service
	Tasks         *task.Service
	Turns         *turn.Service
	Models        *gateway.Gateway
	Traces        trace.Service
	Upkeep        upkeep.Service
	Knowledge     *knowledge.Service
	Vault         *vault.Service
	Custody       *custody.Service
	MCP           MCP
	Reports       report.Service
	Logger        *slog.Logger
	Metrics       http.Handler
	Console       http.Handler
	// Observe is told of each answer to an operation.
	Observe func(operation string, status int, took time.Duration)
	// Span, if set, is told when an operation begins, and what it returns of the answer.
	Span func(method, route string, trace uuid.UUID, parent []byte) (end func(status int))
}

// Server returns a server with limits on slow and oversized requests. It sets no limit on writing, since
// an answer may wait for a command.
func (a *API) Server() *http.Server {
	return &http.Server{
		Handler: a.crossOrigin(a.handler()), ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, IdleTimeout: 2 * time.Minute,
		MaxHeaderBytes: 64 << 10, ErrorLog: slog.NewLogLogger(a.Logger.Handler(), slog.LevelError),
	}
}

func (a *API) handler() http.Handler {
	mux := http.NewServeMux()
	methods := map[string][]string{}
	handle := func(method, path string, handler http.HandlerFunc) {
		mux.Handle(method+" "+path, handler)
		methods[path] = append(methods[path], method)
	}
	for _, operation := range a.Operations() {
		handle(operation.Method, operation.Path, a.serve(operation))
	}
	handle(http.MethodGet, "/healthz", func(w http.ResponseWriter, _ *http.Request) { respond(w, http.StatusOK, plainText, []byte("ok\n")) })
	handle(http.MethodGet, "/readyz", a.ready)
	handle(http.MethodGet, "/metrics", a.Metrics.ServeHTTP)
	handle(http.MethodGet, "/openapi.json", func(w http.ResponseWriter, _ *http.Request) {
		respond(w, http.StatusOK, jsonType, contracts.OpenAPI)
	})
	mux.HandleFunc("/mcp", a.serveMCP)
	mux.Handle("/console/", a.Console)
	for path, allowed := range methods {
		allow := strings.Join(allowed, ", ")
		mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Allow", allow)
			a.refuse(w, r, traceOf(r), contracts.NewProblem(contracts.CodeMethodNotAllowed, "this path takes "+allow))
		})
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		a.refuse(w, r, traceOf(r), contracts.NewProblem(contracts.CodeNotFound, "there is no such path; /openapi.json lists them"))
	})
	return mux
}

func (a *API) ready(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), readyTimeout)
	defer cancel()
	if err := a.Vault.Ready(ctx); err != nil {
		a.refuse(w, r, traceOf(r), fmt.Errorf("%w: %w", errNotReady, err))
		return
	}
	respond(w, http.StatusOK, plainText, []byte("ready\n"))
}
