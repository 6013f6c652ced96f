package main

import (
	"context"
	"fmt"
	"net/http"
	"strings"
)

const searchedTools = 1000

type mcpMode struct {
	pace
	Clients []int `default:"1,64" help:"Client counts."`
}

// Run sets each call over MCP beside its HTTP form, and times a search. Its "commands" are those calls.
// A profile is of the last, the write.
func (m mcpMode) Run(ctx context.Context, b *bench) error {
	h := &host{sessions: map[string]string{}}
	read, write := system{name: "http-read", command: readOverHTTP, catalog: bookCatalog(l0, plainCall)}, engineSystem(l2)
	b.writeSetup(ctx, m.rounds, []system{write})
	for _, systems := range [][]system{
		{{name: "mcp-search", command: h.search, greet: h.greet, catalog: searchCatalog(), sendsNothing: true}},
		{{name: "mcp-read", command: h.read, greet: h.greet, catalog: read.catalog}, read},
		{{name: "mcp-write", command: h.write, greet: h.greet, needsSecond: true, catalog: write.catalog}, write},
	} {
		for _, clients := range m.Clients {
			if _, err := b.compare(ctx, systems[0].name, systems, clients, m.pace); err != nil {
				return err
			}
		}
	}
	return nil
}

func readOverHTTP(c *client, token string, n int64) error {
	return c.post(request{path: "/v2/tools/book/calls", token: token, body: fmt.Sprintf(`{"arguments":{"slotId":"slot-%d"}}`, n)}, http.StatusOK)
}

// searchCatalog has every tool match the query, which is the most work that a search can be.
func searchCatalog() string {
	var names []string
	var tools strings.Builder
	for i := range searchedTools {
		names = append(names, fmt.Sprintf("book_ward_%d", i))
		fmt.Fprintf(&tools, "  - name: %s\n    tenant: bench\n    description: Book an appointment in ward %d. 预约第%d病区的门诊。%s", names[i], i, i, toolTail(l0, plainCall))
	}
	head, _, _ := strings.Cut(catalogHead, "[book]")
	return head + "[" + strings.Join(names, ", ") + "]\ntools:\n" + tools.String()
}
