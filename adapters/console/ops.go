package console

import (
	"maps"
	"net/url"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/gateway"
	"github.com/countersign-engine/countersign/commands/report"
	"github.com/countersign-engine/countersign/commands/write"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/catalog"
)

// Operations is the pages for operators and admins.
type Operations struct {
	Gate    *access.Gate
	Writes  *write.Service
	Models  *gateway.Gateway
	Reports report.Service
}

func (o Operations) routes() []route {
	return []route{
		{pattern: "GET /console/commands", handle: o.queue, label: "Commands", scope: catalog.ScopeOperate},
		{pattern: "GET /console/commands/{id}", handle: o.command},
		{pattern: "POST /console/commands/{id}", handle: o.actOnCommand},
		{pattern: "GET /console/security", handle: o.security, label: "Security", scope: catalog.ScopeOperate},
		{pattern: "GET /console/health", handle: o.health, label: "Health", scope: catalog.ScopeOperate},
		{pattern: "GET /console/usage", handle: o.usage, label: "Usage", scope: catalog.ScopeOperate},
		{pattern: "GET /console/catalog", handle: o.outline, label: "Catalog", scope: catalog.ScopeOperate},
		{pattern: "GET /console/catalog/versions", handle: o.versions, label: "Versions", scope: catalog.ScopeAdmin},
		{pattern: "GET /console/catalog/versions/{version}", handle: o.version},
		{pattern: "GET /console/catalog/versions/new", handle: o.editor},
		{pattern: "POST /console/catalog/versions/new", handle: o.submitDraft},
	}
}

// pager has the addresses of a list's first and next pages, where those are not the present one.
type pager struct{ Newest, Older string }

func (x *exchange) listPage() contracts.Page { return contracts.Page{Cursor: x.Form.Get("cursor")} }

func (x *exchange) pager(nextCursor string) (p pager) {
	at := func(query url.Values) string { return (&url.URL{Path: x.URL.Path, RawQuery: query.Encode()}).String() }
	query := maps.Clone(x.Form)
	if query.Has("cursor") {
		query.Del("cursor")
		p.Newest = at(query)
	}
	if nextCursor != "" {
		query.Set("cursor", nextCursor)
		p.Older = at(query)
	}
	return p
}
