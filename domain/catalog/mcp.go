package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/countersign-engine/countersign/domain/expression"
	"github.com/countersign-engine/countersign/domain/payload"
)

// MCPEntry is a tool of an MCP server, as written.
type MCPEntry struct {
	URL        string `json:"url" doc:"The server's Streamable HTTP endpoint, with no placeholder."`
	Tool       string `json:"tool" doc:"The tool's name at the server."`
	Arguments  string `json:"arguments,omitempty" doc:"CEL that gives a map of arguments. Default: the tool's own, or only commandId for a status call."`
	Credential string `json:"credential,omitempty" doc:"The name of one of the tenant's credentials."`
	Timeout    string `json:"timeout,omitempty" doc:"How long one call may take, at most 5m. Default: 10s."`
}

// MCP is a tool of an MCP server.
type MCP struct {
	// Server takes a POST of each message.
	Server HTTP
	Tool   string
	// Arguments is nil if the canonical arguments are sent, byte for byte.
	Arguments *expression.Program
}

const mcpStatusArguments = `{"commandId": commandId}`

func (c *compiler) mcp(entry MCPEntry, u usage, at position) *MCP {
	m := &MCP{Server: c.mcpServer(entry, u, at), Tool: c.expand(entry.Tool, at.key("tool"))}
	if strings.TrimSpace(m.Tool) == "" {
		c.failf(at.key("tool"), "is empty; give the tool's name at the server")
	}
	if isStatus := u.method == methodGet; isStatus {
		entry.Arguments = cmp.Or(entry.Arguments, mcpStatusArguments)
	}
	m.Arguments = c.mapping(entry.Arguments, at.key("arguments"), expression.Object, u)
	return m
}

func (c *compiler) mcpServer(entry MCPEntry, u usage, at position) HTTP {
	server := HTTP{Method: methodPost, Dialect: c.dialect(HTTPEntry{}, at), ContentType: payload.MediaTypes[payload.JSON]}
	if server.Address = c.address(entry.URL, server.Charset, u, at.key("url")); len(server.Parts) > 1 {
		c.failf(at.key("url"), "cannot hold a placeholder, since a session keeps to one URL; pass the value in arguments")
	}
	if entry.Credential != "" {
		c.addCredentialTo(&server, c.namedCredential(u.tenant, entry.Credential, at.key("credential")), at)
	}
	if server.Credential != nil && slices.ContainsFunc(server.Credential.headers, framesMCP) {
		c.failf(at.key("credential"), "sets Accept or an Mcp- header, which are the protocol's own; remove that header")
	}
	return server
}

func framesMCP(headerKey string) bool {
	return headerKey == "accept" || strings.HasPrefix(headerKey, "mcp-")
}
