package console

import (
	"cmp"
	"net/http"
	"net/url"

	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/event"
)

var problemPage = newPage[problemView]("problem.html")

type problemView struct {
	contracts.Problem
	Advice string
}

// explanations are by status.
var explanations = map[int]struct{ title, advice string }{
	http.StatusForbidden:           {"That is not allowed", "Your client's scopes are in the catalog. To use another credential, sign out."},
	http.StatusNotFound:            {"There is no such page", "Check the address, or start again from the menu."},
	http.StatusTooManyRequests:     {"Too many requests", "Wait a moment, and reload the page."},
	http.StatusInternalServerError: {"Something went wrong", "Give the reference below to whoever runs this engine."},
	http.StatusServiceUnavailable:  {"The engine is busy or away", "Wait a moment, and reload the page."},
}

func codeOf(err error) contracts.Code { return problem.Of(err).Code }

// explain sets the answer's status, and returns what a page may say of an error. It logs the route's pattern and
// never the URL.
func (x *exchange) explain(err error) *contracts.Problem {
	p := *problem.Of(err)
	p.TraceID, x.status = cmp.Or(p.TraceID, event.TraceText(x.caller.Trace)), p.Status
	if p.Status >= http.StatusInternalServerError && x.Context().Err() == nil {
		x.console.Logger.Warn("a request failed", "route", x.Pattern, "traceId", p.TraceID, "code", p.Code, "error", err)
	}
	return &p
}

func (x *exchange) refuse(err error) {
	p := x.explain(err)
	if p.Code == contracts.CodeUnauthenticated {
		x.askToSignIn()
		return
	}
	known := explanations[p.Status]
	view := problemView{Problem: *p, Advice: cmp.Or(known.advice, "Go back, and try again.")}
	if err := problemPage.show(x, cmp.Or(known.title, "That could not be done"), view); err != nil {
		http.Error(x.w, p.Detail, p.Status)
	}
}

// askToSignIn comes back afterwards to a page, and never to a form's target.
func (x *exchange) askToSignIn() {
	query := url.Values{}
	if !x.changes() && x.URL.RequestURI() != home {
		query.Set("next", x.URL.RequestURI())
	}
	if x.pass() != "" {
		query.Set("ended", "1")
		x.setPass("")
	}
	_ = x.redirect((&url.URL{Path: signInPath, RawQuery: query.Encode()}).String())
}
