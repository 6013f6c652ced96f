// Package console serves the pages for analysts and operators. It has no rule of its own: each page calls the
// use cases that the API calls.
//
// A page is a template in pages/ that defines "main", a newPage value, and a route. Its own styles and scripts
// are files in assets/, which it links by defining "head".
package console

import (
	"log/slog"
	"net/http"
	"slices"
	"time"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/trace"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/catalog"
)

const (
	home = "/console/"
	// policy allows nothing inline, and nothing from another host.
	policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)

var errNoPage = contracts.NewProblem(contracts.CodeNotFound, "the console has no page at this address")

// Console is the pages of one node.
type Console struct {
	Gate   *access.Gate
	Logger *slog.Logger
	// Observe is told of each answer.
	Observe func(operation string, status int, took time.Duration)

	Traces trace.Service

	Operations Operations

	menu []route
}

// route is a page, or what a form posts to. An error from handle becomes a page that explains it.
type route struct {
	// pattern is as for http.ServeMux, with a method.
	pattern string
	handle  func(*exchange) error
	// label puts the page in the menu of those who have scope. The use case does the authorising.
	label string
	scope catalog.Scope
	// public means that it needs no sign-in, and has no caller.
	public bool
}

// routes are in the order of the menu.
func (c *Console) routes() []route {
	return slices.Concat(
		c.traceRoutes(),
		c.Operations.routes(),
		c.signInRoutes(),
	)
}

// Patterns lists the pages, and what their forms post to, as http.ServeMux writes them.
func Patterns() (patterns []string) {
	for _, r := range new(Console).routes() {
		patterns = append(patterns, r.pattern)
	}
	return patterns
}

// Handler serves everything under /console/.
func (c *Console) Handler() http.Handler {
	mux := http.NewServeMux()
	for _, r := range c.routes() {
		mux.Handle(r.pattern, c.serve(r))
		if r.label != "" {
			c.menu = append(c.menu, r)
		}
	}
	mux.Handle(home, c.serve(route{handle: func(*exchange) error { return errNoPage }}))
	mux.HandleFunc("GET /console/assets/{name}", serveAsset)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("Cache-Control", "no-store")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		mux.ServeHTTP(w, r)
	})
}
