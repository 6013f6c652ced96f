package catalog

import (
	"cmp"
	"mime"
	"slices"
	"strings"

	"github.com/countersign-engine/countersign/domain/arguments"
	"github.com/countersign-engine/countersign/domain/expression"
	"github.com/countersign-engine/countersign/domain/payload"
)

// HTTPEntry is an endpoint as written.
type HTTPEntry struct {
	URL         string `json:"url" doc:"An http or https URL. Its path and query may hold CEL in braces, such as {commandId} or {args.slotId}."`
	Method      string `json:"method,omitempty" enum:"GET,POST,PUT,PATCH,DELETE" doc:"Default: POST, but GET for a status call or a login that has no body."`
	Query       string `json:"query,omitempty" doc:"CEL that gives a map of query parameters."`
	Headers     string `json:"headers,omitempty" doc:"CEL that gives a map of headers."`
	Body        string `json:"body,omitempty" doc:"CEL that gives the body, or \"null\" for none. Default: the arguments, with POST, PUT and PATCH."`
	Format      string `json:"format,omitempty" enum:"json,form,xml" doc:"How the body is written. Default: json."`
	Charset     string `json:"charset,omitempty" doc:"The IANA name of the system's charset, such as GBK. Default: UTF-8."`
	ContentType string `json:"contentType,omitempty" doc:"The body's Content-Type. Default: that of the format and charset."`
	Credential  string `json:"credential,omitempty" doc:"The name of one of the tenant's credentials."`
	Timeout     string `json:"timeout,omitempty" doc:"How long one call may take, at most 5m. Default: 10s."`
}

// HTTP is an endpoint of an outside system, and how a request to it is made.
type HTTP struct {
	Address
	payload.Dialect
	Method string
	// Query, Headers and Body are nil where nothing is mapped.
	Query, Headers, Body *expression.Program
	// PostsArguments means that the body is the canonical arguments, byte for byte.
	PostsArguments bool
	ContentType    string
	// Credential is nil for a system that asks for none.
	Credential *Credential
}

// Reads reports whether any part of the request is made from one of the variables.
func (h *HTTP) Reads(variables ...string) bool {
	reads := func(part URLPart) bool { return part.Value.Reads(variables...) }
	return slices.ContainsFunc(h.Parts, reads) || h.Query.Reads(variables...) || h.Headers.Reads(variables...) || h.Body.Reads(variables...)
}

const (
	methodGet  = "GET"
	methodPost = "POST"
	noBody     = "null"
)

var (
	methodsWithBody = []string{methodPost, "PUT", "PATCH"}
	methods         = append([]string{methodGet, "DELETE"}, methodsWithBody...)
)

// A usage is what an endpoint is for.
type usage struct {
	tenant string
	input  *arguments.Schema
	// method is the default when there is no body.
	method    string
	variables []expression.Variable
	// hasArguments is false for a login, and hasCommand also for a read.
	hasArguments, hasCommand bool
}

// mapping compiles one of an endpoint's expressions.
func (c *compiler) mapping(source string, at position, want expression.Type, u usage, more ...expression.Variable) *expression.Program {
	if strings.Contains(source, "${") {
		c.failf(at, "holds ${, but variables are not read inside an expression; put a secret in a credential, and write any other value out")
	}
	program := c.expression(source, at, want, slices.Concat(u.variables, more))
	if !u.hasCommand && program.Reads(commandIDVariable.Name) {
		c.failf(at, "reads commandId, but an L0 tool reads and has no command; remove it")
	}
	return program
}

func (c *compiler) http(entry HTTPEntry, u usage, at position) HTTP {
	h := HTTP{
		Dialect: c.dialect(entry, at),
		Method:  c.method(entry, u, at.key("method")),
		Query:   c.mapping(entry.Query, at.key("query"), expression.Object, u),
		Headers: c.mapping(entry.Headers, at.key("headers"), expression.Object, u),
	}
	h.Address = c.address(entry.URL, h.Charset, u, at.key("url"))
	h.ContentType = c.contentType(entry.ContentType, h.Dialect, at.key("contentType"))
	c.addBody(&h, entry.Body, u, at.key("body"))
	if entry.Credential != "" {
		c.addCredentialTo(&h, c.namedCredential(u.tenant, entry.Credential, at.key("credential")), at)
	}
	c.checkNames(&h, at)
	return h
}

func (c *compiler) method(entry HTTPEntry, u usage, at position) string {
	if entry.Method == "" && entry.Body != "" && entry.Body != noBody {
		return methodPost
	}
	method := cmp.Or(c.expand(entry.Method, at), u.method)
	if !slices.Contains(methods, method) {
		c.failf(at, "%.80q is not a method; use %s", entry.Method, strings.Join(methods, ", "))
	}
	return method
}

func (c *compiler) dialect(entry HTTPEntry, at position) payload.Dialect {
	format := cmp.Or(payload.Format(c.expand(entry.Format, at.key("format"))), payload.JSON)
	if payload.MediaTypes[format] == "" {
		c.failf(at.key("format"), "%.80q is not a format; use json, form or xml", entry.Format)
	}
	charset, err := payload.CharsetNamed(cmp.Or(c.expand(entry.Charset, at.key("charset")), "UTF-8"))
	if err != nil {
		c.failf(at.key("charset"), "%.80q %v", entry.Charset, err)
	}
	return payload.Dialect{Format: format, Charset: charset}
}

func (c *compiler) contentType(written string, dialect payload.Dialect, at position) string {
	if written == "" {
		return dialect.ContentType()
	}
	contentType := c.expand(written, at)
	if mediaType, _, err := mime.ParseMediaType(contentType); err != nil || !strings.Contains(mediaType, "/") || !FitsHeader(contentType) {
		c.failf(at, "%.80q is not a content type; write one such as text/xml; charset=GBK", written)
	}
	return contentType
}

func (c *compiler) addBody(h *HTTP, source string, u usage, at position) {
	switch {
	case source == noBody, source == "" && (!u.hasArguments || !slices.Contains(methodsWithBody, h.Method)):
	case h.Method == methodGet:
		c.failf(at, "cannot go with a GET; use query instead, or another method")
	case h.Format == payload.JSON:
		h.Body, h.PostsArguments = c.mapping(source, at, expression.Any, u), source == ""
	case h.Format == payload.Form:
		h.Body = c.mapping(cmp.Or(source, "args"), at, expression.Object, u)
	default:
		if h.Body = c.mapping(source, at, expression.Object, u); source == "" || len(h.Body.Keys()) > 1 {
			c.failf(at, `must give a map with one key, the root element, such as '{"request": {"slot": args.slotId}}'`)
		}
	}
}

// checkNames refuses now what it can of the names that would be refused in each request.
func (c *compiler) checkNames(h *HTTP, at position) {
	for _, name := range h.Headers.Keys() {
		if err := h.AllowsHeader(name); err != nil {
			c.failf(at.key("headers"), "%v", err)
		}
	}
	for _, name := range h.Query.Keys() {
		if err := h.AllowsParameter(name); err != nil {
			c.failf(at.key("query"), "%v", err)
		}
	}
}
