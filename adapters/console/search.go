package console

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/trace"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/command"
	"github.com/countersign-engine/countersign/domain/turn"
	"github.com/countersign-engine/countersign/domain/usage"
)

var (
	searchPage = newPage[searchView]("search.html", "traces.html")

	// addressFilters are those that may go in an address. A subject's name may not.
	addressFilters = []string{"from", "to", "agent", "tool", "state", "device", "subjectRef"}
)

type searchView struct {
	Form    url.Values
	Traces  []traceLine
	Older   string
	Problem *contracts.Problem
	// Missing means that an id led nowhere, and OfID that the traces are those that it led to.
	Missing, OfID bool
}

func (searchView) States() []string { return trace.States }

func (v searchView) Filtered() bool { return len(filtersIn(v.Form)) > 0 }

// traceLine is a trace in a table of them.
type traceLine struct {
	contracts.TraceSummary
	Current bool
}

func (l traceLine) What() string {
	switch l.Type {
	case turn.TypeStarted, usage.TypeReserved:
		return "Turn"
	case command.TypePrepared:
		return "Command"
	}
	return stepTitle(l.Type)
}

func traceLines(summaries []contracts.TraceSummary) []traceLine {
	lines := make([]traceLine, len(summaries))
	for i, summary := range summaries {
		lines[i].TraceSummary = summary
	}
	return lines
}

func (c *Console) traceRoutes() []route {
	return []route{
		{pattern: "GET /console/{$}", handle: c.listTraces, label: "Traces", scope: catalog.ScopeTraces},
		{pattern: "POST /console/{$}", handle: c.filterTraces},
		{pattern: "POST /console/traces", handle: c.findPosted},
		{pattern: "GET /console/traces/{id}", handle: c.showTrace},
		{pattern: "GET /console/traces/{id}/step", handle: c.showStep},
		{pattern: "POST /console/traces/{id}/reveal", handle: c.revealTrace},
	}
}

func (c *Console) listTraces(x *exchange) error {
	if menu := x.menu(); !x.may(catalog.ScopeTraces) && len(menu) > 0 {
		return x.redirect(menu[0].Path)
	}
	list, err := c.filtered(x, x.Form, contracts.Page{Cursor: x.Form.Get("cursor")})
	if err != nil {
		return refuseFilters(x, err)
	}
	view := searchView{Form: x.Form, Traces: traceLines(list.Items)}
	if older := filtersIn(x.Form); list.NextCursor != "" {
		older.Set("cursor", list.NextCursor)
		view.Older = home + "?" + older.Encode()
	}
	return searchPage.show(x, "Traces", view)
}

// filterTraces puts a subject's keyed reference in place of the name, so that no history or proxy learns that.
func (c *Console) filterTraces(x *exchange) error {
	if _, err := c.filtered(x, x.PostForm, contracts.Page{Limit: 1}); err != nil {
		return refuseFilters(x, err)
	}
	filters := filtersIn(x.PostForm)
	if subject := strings.TrimSpace(x.PostForm.Get("subject")); subject != "" {
		filters.Set("subjectRef", c.Gate.Ref(x.caller.Tenant, subject).String())
	}
	return x.redirect((&url.URL{Path: home, RawQuery: filters.Encode()}).String())
}

func refuseFilters(x *exchange, err error) error {
	if codeOf(err) != contracts.CodeInvalidArgument {
		return err
	}
	return searchPage.show(x, "Traces", searchView{Form: x.Form, Problem: x.explain(err)})
}

func filtersIn(form url.Values) url.Values {
	filters := url.Values{}
	for _, name := range addressFilters {
		if value := strings.TrimSpace(form.Get(name)); value != "" {
			filters.Set(name, value)
		}
	}
	return filters
}

func (c *Console) filtered(x *exchange, form url.Values, page contracts.Page) (contracts.TraceList, error) {
	given := filtersIn(form)
	from, badFrom := filterTime(given, "from")
	to, badTo := filterTime(given, "to")
	subject, badSubject := uuid.Parse(cmp.Or(given.Get("subjectRef"), uuid.Nil.String()))
	if badSubject != nil {
		badSubject = contracts.InvalidArgument("subject", "this link is damaged; type the subject again")
	}
	if err := cmp.Or(badFrom, badTo, badSubject); err != nil {
		return contracts.TraceList{}, err
	}
	return c.Traces.List(x.Context(), x.caller, trace.Filter{SubjectRef: subject, TraceFilter: contracts.TraceFilter{
		Subject: strings.TrimSpace(x.PostForm.Get("subject")), DeviceID: given.Get("device"),
		Agent: given.Get("agent"), Tool: given.Get("tool"), State: given.Get("state"), From: from, To: to,
	}}, page)
}

func filterTime(form url.Values, name string) (time.Time, error) {
	if !form.Has(name) {
		return time.Time{}, nil
	}
	for _, layout := range []string{"2006-01-02T15:04", "2006-01-02T15:04:05", time.DateOnly, time.RFC3339} {
		if at, err := time.Parse(layout, form.Get(name)); err == nil {
			return at, nil
		}
	}
	return time.Time{}, contracts.InvalidArgument(name, "must be a time such as 2030-01-31T09:00")
}

// pastedID reads an id as people paste it: in quotes, in either case, or inside a traceparent. It is uuid.Nil for
// any other text, which then gets the same answer as an id that does not exist.
func pastedID(text string) uuid.UUID {
	text = strings.Trim(strings.TrimSpace(text), "\"',")
	if fields := strings.Split(text, "-"); len(fields) == 4 {
		text = fields[1]
	}
	id, err := uuid.Parse(text)
	if err != nil {
		return uuid.Nil
	}
	return id
}

func (c *Console) findPosted(x *exchange) error {
	id := pastedID(x.PostForm.Get("id"))
	if id == uuid.Nil {
		return showMissing(x)
	}
	return x.redirect(tracePath(id))
}

func showMissing(x *exchange) error {
	x.status = http.StatusNotFound
	return searchPage.show(x, "No such trace", searchView{Missing: true})
}
