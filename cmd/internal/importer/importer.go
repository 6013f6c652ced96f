// Package importer drafts a catalog from the tools of an MCP server. All that the server says is untrusted text.
package importer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/adapters/egress"
	"github.com/countersign-engine/countersign/adapters/httptool"
	"github.com/countersign-engine/countersign/adapters/mcptool"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

// Server is where tools come from, with each value as a catalog writes it.
type Server struct {
	URL, Tenant string
	// Headers make its credential, and Allow the egress list.
	Headers map[string]string
	Allow   []string
	Env     func(string) (string, bool)
}

// Draft is a catalog that has passed its check.
type Draft struct {
	Text           string
	Drafted, Found int
	// Notes name each tool that was left out or changed, with the cause.
	Notes []string
}

const (
	credentialName = "mcp"
	preface        = "# Drafted from an MCP server. Every tool is L2 until you have checked what it does: the server's hints prove nothing.\n" +
		"# Read each description too, since models and users will be shown it.\n"
)

// Import lists the server's tools, and calls none.
func Import(ctx context.Context, server Server) (Draft, error) {
	listed, err := server.list(ctx)
	if errors.Is(err, egress.ErrRefused) {
		return Draft{}, errors.New("the server's address is not public; if you mean it, name its host or address with --allow")
	}
	if err != nil {
		return Draft{}, fmt.Errorf("cannot list the server's tools: %w", err)
	}
	d := newDrafter(server)
	for i, tool := range listed {
		d.add(i, tool)
	}
	draft := Draft{Text: d.text.String(), Drafted: len(d.names), Found: len(listed), Notes: d.notes}
	if draft.Drafted == 0 {
		return draft, fmt.Errorf("no tool was drafted, of the %d that the server lists", draft.Found)
	}
	_, err = server.parse(draft.Text)
	return draft, err
}

func (s Server) list(ctx context.Context) ([]jsontext.Value, error) {
	probe, err := s.parse(s.head() + s.entry(catalog.L0, "list", offer{Name: "list"}, ""))
	if err != nil {
		return nil, err
	}
	request := toolcall.Request{Tool: probe.Tools()[0], Catalog: probe, Principal: &identity.Principal{Tenant: probe.Tools()[0].Tenant}, Trace: uuid.New()}
	return mcptool.New(&httptool.Binding{}).List(ctx, request)
}

// parse leaves the line and the section out of its error, since nobody has seen the text.
func (s Server) parse(text string) (*catalog.Catalog, error) {
	parsed, err := catalog.Parse([]byte(text), s.Env)
	if fault, ok := errors.AsType[*catalog.Error](err); ok {
		_, key, _ := strings.Cut(fault.Path, ".")
		return nil, errors.New(strings.TrimPrefix(key+": "+fault.Reason, ": "))
	}
	return parsed, err
}

// head is all that comes before the first tool.
func (s Server) head() string {
	var head strings.Builder
	if len(s.Allow) > 0 {
		head.WriteString("egress:\n  allow:\n")
		for _, allowed := range s.Allow {
			fmt.Fprintf(&head, "    - %q\n", allowed)
		}
	}
	if len(s.Headers) > 0 {
		fmt.Fprintf(&head, "credentials:\n  - name: %s\n    tenant: %q\n    headers:\n", credentialName, s.Tenant)
		for _, name := range slices.Sorted(maps.Keys(s.Headers)) {
			fmt.Fprintf(&head, "      %s: %q\n", key(name), s.Headers[name])
		}
	}
	return head.String() + "tools:\n"
}

// entry writes one tool. Its input is YAML already.
func (s Server) entry(risk catalog.Risk, name string, o offer, input string) string {
	entry := fmt.Sprintf("  - name: %q\n    tenant: %q\n    risk: %s\n", name, s.Tenant, risk)
	if o.Description != "" {
		entry += "    description: " + literal(o.Description) + "\n"
	}
	if input != "" {
		entry += "    input:" + input
	}
	entry += "    call:\n      mcp:\n        url: " + strconv.Quote(s.URL) + "\n        tool: " + literal(o.Name) + "\n"
	if len(s.Headers) > 0 {
		entry += "        credential: " + credentialName + "\n"
	}
	return entry
}
