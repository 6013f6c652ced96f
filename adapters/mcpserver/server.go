// Package mcpserver serves the capability use cases over the Model Context Protocol's Streamable HTTP transport.
package mcpserver

import (
	"bytes"
	"context"
	"log/slog"
	"mime"
	"net/http"
	"time"

	"github.com/google/uuid"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/capability"
	"github.com/countersign-engine/countersign/contracts"
)

const (
	sessionHeader = "Mcp-Session-Id"
	versionHeader = "Mcp-Protocol-Version"
	apiVersion    = "2"
	// maxGreeting bounds an initialize request, which its session keeps.
	maxGreeting = 64 << 10

	instructions = "Find what you can do with capability.search, read its inputSchema with capability.describe, and run it with " +
		"capability.invoke. The server itself asks the user to confirm each write. After OUTCOME_UNKNOWN or STILL_RUNNING, never try the action again."
)

var (
	errMethod   = contracts.NewProblem(contracts.CodeMethodNotAllowed, "this path takes POST, DELETE")
	errNotJSON  = contracts.NewProblem(contracts.CodeMalformedRequest, "the Content-Type must be application/json")
	errVersion  = contracts.NewProblem(contracts.CodeMalformedRequest, "MCP-Protocol-Version must be "+contracts.MCPVersion)
	errNoHeader = contracts.NewProblem(contracts.CodeMalformedRequest, "send initialize first, and then its Mcp-Session-Id with every request")
	errGreeting = contracts.NewProblem(contracts.CodeTooLarge, "the initialize request is over 64 KiB")
)

// Server is the MCP face of one node.
type Server struct {
	capabilities *capability.Service
	logger       *slog.Logger
	protocol     *mcp.Server
	sessions     *sessions
}

// New returns a server with no sessions.
func New(capabilities *capability.Service, logger *slog.Logger) *Server {
	s := &Server{capabilities: capabilities, logger: logger, sessions: newSessions(bounds{total: 4096, ofPrincipal: 32, idle: 30 * time.Minute})}
	s.protocol = mcp.NewServer(&mcp.Implementation{Name: "countersign", Title: "Countersign", Version: apiVersion}, &mcp.ServerOptions{
		Instructions: instructions, SupportedProtocolVersions: []string{contracts.MCPVersion},
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	s.protocol.AddSendingMiddleware(withSchema)
	s.addTools()
	return s
}

// Drain ends every session and opens no more. Questions that await an answer are withdrawn; other calls finish.
func (s *Server) Drain() { s.sessions.drain() }

// Serve answers one HTTP request. With an error it has written nothing.
func (s *Server) Serve(w http.ResponseWriter, r *http.Request, caller access.Caller, body []byte) (status int, err error) {
	caller.RequestID = uuid.Must(uuid.NewV7())
	out := &reply{writer: w}
	switch r.Method {
	case http.MethodPost:
		err = s.post(out, r, caller, body)
	case http.MethodDelete:
		err = s.delete(out, r, caller)
	default:
		// The server says nothing outside a call, so it has no stream for a GET to open.
		w.Header().Set("Allow", "POST, DELETE")
		err = errMethod
	}
	return out.finish(), err
}

func (s *Server) delete(out *reply, r *http.Request, caller access.Caller) error {
	session, err := s.resume(r, caller)
	if err != nil {
		return err
	}
	s.sessions.end(session)
	s.sessions.release(session)
	out.empty(http.StatusNoContent)
	return nil
}

func (s *Server) post(out *reply, r *http.Request, caller access.Caller, body []byte) error {
	if mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType != "application/json" {
		return errNotJSON
	}
	body = bytes.TrimPrefix(body, []byte("\uFEFF"))
	m, invalid := readMessage(body)
	if invalid != nil {
		out.fail(http.StatusBadRequest, m.ID, invalid)
		return nil
	}
	if err := s.authorise(r.Context(), caller, m); err != nil {
		return err
	}
	session, err := s.sessionFor(r, caller, m, len(body))
	if err != nil {
		return err
	}
	defer s.sessions.release(session)
	if m.Method == methodInitialize {
		out.writer.Header().Set(sessionHeader, session.connection.id)
	}
	switch {
	case m.offered():
		return (&call{caller: caller, session: session, reply: out}).deliver(r.Context(), m)
	case m.ID == nil:
		out.empty(http.StatusAccepted)
	default:
		out.fail(http.StatusOK, m.ID, fault(jsonrpc.CodeMethodNotFound, "this server has only ping, tools/list and tools/call"))
	}
	return nil
}

// authorise spares the log a round trip where a use case follows: after a tool call, or the answer to a question.
func (s *Server) authorise(ctx context.Context, caller access.Caller, m message) error {
	if m.Method == methodCall || m.Method == "" {
		return s.capabilities.Screen(ctx, caller, "mcp")
	}
	return s.capabilities.Admit(ctx, caller, "mcp", nil)
}

func (s *Server) sessionFor(r *http.Request, caller access.Caller, m message, size int) (*session, error) {
	switch {
	case m.Method != methodInitialize || r.Header.Get(sessionHeader) != "":
		return s.resume(r, caller)
	case size > maxGreeting:
		return nil, errGreeting
	}
	return s.sessions.open(s.protocol, caller.Principal)
}

func (s *Server) resume(r *http.Request, caller access.Caller) (*session, error) {
	if version := r.Header.Get(versionHeader); version != "" && version != contracts.MCPVersion {
		return nil, errVersion
	}
	id := r.Header.Get(sessionHeader)
	if id == "" {
		return nil, errNoHeader
	}
	return s.sessions.take(id, caller.Principal)
}
