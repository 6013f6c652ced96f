package catalog

import (
	"reflect"
	"slices"
	"strings"
	"time"
)

// Binding is a way to reach what stands behind a tool. It is spelt as its key in BindingEntry.
type Binding string

// The bindings.
const (
	ViaHTTP      Binding = "http"
	ViaMCP       Binding = "mcp"
	ViaRetrieval Binding = "retrieval"
	ViaFlow      Binding = "flow"
)

// BindingEntry is the part of a call, check or status that names its binding. Exactly one key is given.
type BindingEntry struct {
	HTTP      *HTTPEntry      `json:"http,omitempty" doc:"An HTTP request. Default: a POST of the arguments as JSON, or a GET for a status call."`
	MCP       *MCPEntry       `json:"mcp,omitempty" doc:"A call of a tool of an MCP server."`
	Retrieval *RetrievalEntry `json:"retrieval,omitempty" doc:"L0 tools only. A search of the tenant's documents."`
	Flow      *FlowEntry      `json:"flow,omitempty" doc:"The call of an L2 tool only. An operation on a business object's workflow."`
}

var callTimeout = span{10 * time.Second, 5 * time.Minute}

// bind compiles the one binding that is written, into a call without rules.
func (c *compiler) bind(entry BindingEntry, u usage, at position) Call {
	call := Call{Binding: c.binding(at)}
	at = at.key(string(call.Binding))
	var timeout string
	switch call.Binding {
	case ViaHTTP:
		call.HTTP, timeout = new(c.http(*entry.HTTP, u, at)), entry.HTTP.Timeout
	case ViaMCP:
		call.MCP, timeout = c.mcp(*entry.MCP, u, at), entry.MCP.Timeout
	case ViaRetrieval:
		call.Retrieval, timeout = c.retrieval(entry.Retrieval, u, at), entry.Retrieval.Timeout
	case ViaFlow:
		c.failf(at, "acts on a workflow, so it is only for the call of an L2 tool; use another binding")
	}
	call.Timeout = c.duration(timeout, at.key("timeout"), callTimeout)
	return call
}

// binding returns "" after a fault.
func (c *compiler) binding(at position) Binding {
	keys, _ := keysOf(reflect.TypeFor[BindingEntry]())
	given := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return at.key(key).node == nil })
	switch len(given) {
	case 0:
		c.failf(at, "must say how it is made; add %s", strings.Join(keys, " or "))
	case 1:
		return Binding(given[0])
	default:
		c.failf(at.key(given[1]), "cannot go with %s; keep one of them", given[0])
	}
	return ""
}
