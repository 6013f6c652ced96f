package console

import (
	"bytes"
	"cmp"
	"embed"
	"html/template"
	"strings"
	"sync"

	"github.com/countersign-engine/countersign/domain/catalog"
)

//go:embed pages
var pageFiles embed.FS

// page is a template that shows a T inside the layout.
type page[T any] struct {
	parsed func() (*template.Template, error)
}

// newPage takes files in pages/. They are parsed on first use, so that no other command pays for them.
func newPage[T any](files ...string) page[T] {
	return page[T]{sync.OnceValues(func() (*template.Template, error) {
		paths := []string{"pages/layout.html"}
		for _, file := range files {
			paths = append(paths, "pages/"+file)
		}
		return template.New("layout.html").Funcs(functions).ParseFS(pageFiles, paths...)
	})}
}

// frame is the dot of "main" and "head". The page's own value is .Page, and a form that posts has {{template "csrf" $}}.
type frame[T any] struct {
	Title string
	Page  T
	x     *exchange
}

type menuItem struct {
	Label, Path string
	Current     bool
}

// show writes nothing unless the whole page renders.
func (p page[T]) show(x *exchange, title string, value T) error {
	return p.showPart(x, "layout.html", frame[T]{Title: title, Page: value, x: x})
}

func (p page[T]) showPart(x *exchange, name string, dot frame[T]) error {
	parsed, err := p.parsed()
	if err != nil {
		return err
	}
	var body bytes.Buffer
	if err := parsed.ExecuteTemplate(&body, name, dot); err != nil {
		return err
	}
	x.respond("text/html; charset=utf-8", body.Bytes())
	return nil
}

// SignedIn is false on a public page.
func (f frame[T]) SignedIn() bool { return f.x.caller.Principal != nil }

// Who names the user, or else the client.
func (f frame[T]) Who() string { return cmp.Or(f.x.caller.User, f.x.caller.Client) }

func (f frame[T]) Tenant() string { return f.x.caller.Tenant }

func (f frame[T]) FormToken() string { return f.x.console.Gate.FormToken(f.x.browsing) }

func (f frame[T]) May(scope catalog.Scope) bool { return f.x.may(scope) }

func (f frame[T]) Menu() []menuItem { return f.x.menu() }

// menu marks the item with the longest path that the request's begins with.
func (x *exchange) menu() (items []menuItem) {
	current := -1
	for _, r := range x.console.menu {
		if r.scope != "" && !x.may(r.scope) {
			continue
		}
		path := strings.TrimSuffix(strings.TrimPrefix(r.pattern, "GET "), "{$}")
		if strings.HasPrefix(x.URL.Path, path) && (current < 0 || len(path) > len(items[current].Path)) {
			current = len(items)
		}
		items = append(items, menuItem{Label: r.label, Path: path})
	}
	if current >= 0 {
		items[current].Current = true
	}
	return items
}
