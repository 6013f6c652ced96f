package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
)

const searchedTools = 1000

var readSystem = system{name: "http-read", command: readOverHTTP, tool: strings.Replace(countersignSystem.tool, "L2", "L0", 1)}

// compareMCP sets each call over MCP beside its HTTP form, and times a search. Its "commands" are those calls.
// A profile is of the last, the write.
func (b *bench) compareMCP(ctx context.Context, out io.Writer) error {
	h := &host{sessions: map[string]string{}}
	writeSetup(out, b)
	for _, b.systems = range [][]system{
		{{name: "mcp-search", command: h.search, greet: h.greet, catalog: searchCatalog(), sendsNothing: true}},
		{{name: "mcp-read", command: h.read, greet: h.greet, tool: readSystem.tool}, readSystem},
		{{name: "mcp-write", command: h.write, greet: h.greet, tool: countersignSystem.tool}, countersignSystem},
	} {
		for _, clients := range b.clients {
			c, err := b.compare(ctx, clients)
			if err != nil {
				return err
			}
			writeComparison(out, c)
		}
	}
	return nil
}

func readOverHTTP(c *client, token string, n int64) error {
	var answer struct{}
	return c.post(request{path: "/v2/tools/book/calls", token: token, body: fmt.Sprintf(`{"arguments":{"slotId":"slot-%d"}}`, n)}, http.StatusOK, &answer)
}

// searchCatalog has every tool match the query, which is the most work that a search can be.
func searchCatalog() string {
	var names []string
	var tools strings.Builder
	for i := range searchedTools {
		names = append(names, fmt.Sprintf("book_ward_%d", i))
		fmt.Fprintf(&tools, "  - name: %s\n    tenant: bench\n    description: Book an appointment in ward %d. 预约第%d病区的门诊。%s", names[i], i, i, readSystem.tool)
	}
	head, _, _ := strings.Cut(catalogHead, "[book]")
	return head + "[" + strings.Join(names, ", ") + "]\ntools:\n" + tools.String()
}
