package console

import (
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/catalog"
)

var searchPage = newPage[contracts.TraceList]("search.html")

func (c *Console) traceRoutes() []route {
	return []route{
		{pattern: "GET /console/{$}", handle: c.search, label: "Traces", scope: catalog.ScopeTraces},
	}
}

func (c *Console) search(x *exchange) error {
	if menu := x.menu(); !x.may(catalog.ScopeTraces) && len(menu) > 0 {
		return x.redirect(menu[0].Path)
	}
	list, err := c.Traces.List(x.Context(), x.caller, contracts.TraceFilter{}, contracts.Page{})
	if err != nil {
		return err
	}
	return searchPage.show(x, "Traces", list)
}
