// Package terminal serves the demo's chat page, and plays the backend that signs its user in. The page talks to
// the public API through the TypeScript client, as any terminal would.
package terminal

import (
	"context"
	"crypto/subtle"
	"embed"
	"encoding/json"
	"io/fs"
	"net/http"
	"net/url"
	"time"

	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/contracts/typescript"
)

// Path is where the page and all its parts are served.
const Path = "/terminal/"

// policy allows nothing inline, nothing from another host, and no text to be parsed as markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'none'; base-uri 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

//go:embed assets
var files embed.FS

// Terminal is one page, for one user.
type Terminal struct {
	// Key is what a browser must show to be signed in. If it is empty, none can be.
	Key   string
	Agent string
	// User talks to the agent, and Analyst follows the page's links to the console.
	User, Analyst contracts.TokenRequest
	Mint          func(context.Context, contracts.TokenRequest) (contracts.Token, error)
}

// session is what the page gets for its key.
type session struct {
	Agent        string `json:"agent"`
	User         string `json:"user"`
	Token        string `json:"token"`
	AnalystToken string `json:"analystToken"`
	// Now lets the countdown ignore a browser's wrong clock.
	Now time.Time `json:"now"`
}

// Link opens the page, signed in. The key is in the fragment, which a browser sends to no server.
func (t Terminal) Link(base string) string { return base + Path + "#" + url.PathEscape(t.Key) }

// Handler serves everything under Path.
func (t Terminal) Handler() http.Handler {
	assets, _ := fs.Sub(files, "assets") // The name is a valid one.
	mux := http.NewServeMux()
	mux.Handle("GET "+Path, http.StripPrefix(Path, http.FileServerFS(assets)))
	mux.Handle("GET "+Path+"lib/{name}", http.StripPrefix(Path, http.FileServerFS(typescript.Modules)))
	mux.HandleFunc("POST "+Path+"session", t.signIn)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("Cache-Control", "no-store")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		mux.ServeHTTP(w, r)
	})
}

func (t Terminal) signIn(w http.ResponseWriter, r *http.Request) {
	if t.Key == "" || subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+t.Key)) != 1 {
		refuse(w, contracts.NewProblem(contracts.CodeUnauthenticated, "open the link that countersign demo printed"))
		return
	}
	s, err := t.open(r.Context())
	if err != nil {
		refuse(w, contracts.NewProblem(contracts.CodeUnavailable, "the engine minted no token"))
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(s)
}

func (t Terminal) open(ctx context.Context) (session, error) {
	user, err := t.Mint(ctx, t.User)
	if err != nil {
		return session{}, err
	}
	analyst, err := t.Mint(ctx, t.Analyst)
	return session{Agent: t.Agent, User: t.User.User, Token: user.Token, AnalystToken: analyst.Token, Now: time.Now()}, err
}

func refuse(w http.ResponseWriter, p *contracts.Problem) {
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(p.Status)
	_ = json.NewEncoder(w).Encode(p)
}
