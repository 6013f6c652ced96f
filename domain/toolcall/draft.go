package toolcall

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/expression"
	"github.com/countersign-engine/countersign/domain/payload"
)

// Kind is what a call is for.
type Kind string

// The kinds.
const (
	Read   Kind = "read"
	Write  Kind = "write"
	Check  Kind = "check"
	Status Kind = "status"
	Login  Kind = "login"
)

// Writes reports whether the call may change anything.
func (k Kind) Writes() bool { return k == Write }

// BuildError means that a request cannot be made from its inputs. Only Key is free of content.
type BuildError struct {
	// Key is the catalog's, such as call.http.body.
	Key string
	err error
}

func (e *BuildError) Error() string { return e.Key + ": " + e.err.Error() }

// Draft is an HTTP request as the catalog maps it, before it gets its time and credentials.
type Draft struct {
	Kind     Kind
	Endpoint *catalog.HTTP
	Timeout  time.Duration
	// Shown is the URL with its variables unexpanded.
	Shown string
	// Text is the body before it is put in the endpoint's charset.
	Text []byte

	request     Request
	values      expression.Values
	url         string
	mappedQuery bool
	headers     []header
	body        []byte
	// framing holds the headers of a protocol that is carried over HTTP. An empty one is not sent.
	framing map[string]string
}

// A header has its value as text, and in the endpoint's charset.
type header struct{ name, text, value string }

// Call returns the part of the tool that a kind of call uses. The tool must have that part.
func (r Request) Call(kind Kind) *catalog.Call {
	switch kind {
	case Check:
		return r.Tool.Check
	case Status:
		return &r.Tool.Status.Call
	default:
		return &r.Tool.Call
	}
}

// key is the catalog's name for the part of a tool that the kind uses.
func (k Kind) key() string {
	if k == Read || k == Write {
		return "call"
	}
	return string(k)
}

func (r Request) values() (expression.Values, error) {
	return r.Principal.Inputs(r.Arguments, r.Command).Values()
}

// Draft maps a call whose binding is HTTP, or MCP as it would be without a session. It always
// returns a draft, which after a *BuildError can only describe a report.
func (r Request) Draft(kind Kind) (*Draft, error) {
	call, key := r.Call(kind), kind.key()
	if call.MCP != nil {
		return r.DraftToolCall(kind, Session{Version: MCPVersion}, jsontext.Value("1"))
	}
	h := call.HTTP
	d := &Draft{Kind: kind, Endpoint: h, Timeout: call.Timeout, request: r}
	if len(h.Parts) > 1 || h.Query != nil || h.Headers != nil || h.Body != nil {
		var err error
		if d.values, err = r.values(); err != nil {
			return d, &BuildError{key, err}
		}
	}
	return d, d.build(key)
}

// Buildable returns a *BuildError unless the tool's call, and its check if it has one, can be made.
func (r Request) Buildable() error {
	err := r.buildable(Write)
	if err == nil && r.Tool.Check != nil {
		err = r.buildable(Check)
	}
	return err
}

func (r Request) buildable(kind Kind) (err error) {
	if r.Call(kind).Drafted() {
		_, err = r.Draft(kind)
	}
	return err
}

func (d *Draft) build(section string) error {
	for _, step := range [...]struct {
		key string
		run func(*Draft) error
	}{{"url", (*Draft).buildURL}, {"query", (*Draft).buildQuery}, {"headers", (*Draft).buildHeaders}, {"body", (*Draft).buildBody}} {
		if err := step.run(d); err != nil {
			return &BuildError{section + ".http." + step.key, err}
		}
	}
	return nil
}

func (d *Draft) buildURL() error {
	for _, part := range d.Endpoint.Parts {
		component, err := d.component(part)
		if err != nil {
			return err
		}
		d.url, d.Shown, d.mappedQuery = d.url+part.Text+component, d.Shown+part.Written+component, d.mappedQuery || part.InQuery
	}
	return nil
}

func (d *Draft) component(part catalog.URLPart) (string, error) {
	if part.Value == nil {
		return "", nil
	}
	text, err := part.Value.Scalar(d.values)
	if err != nil {
		return "", err
	}
	if !part.InQuery && leavesItsSegment(text) {
		return "", errors.New("a placeholder in the path is empty, or has . or .. as a segment")
	}
	return d.Endpoint.Charset.Escape(text)
}

// leavesItsSegment allows for servers that unescape a path, or drop its ;parameters, before they resolve it.
func leavesItsSegment(text string) bool {
	segments := strings.FieldsFunc(text, func(r rune) bool { return r == '/' || r == '\\' || r == ';' })
	return len(segments) == 0 || slices.Contains(segments, ".") || slices.Contains(segments, "..")
}

func (d *Draft) buildQuery() error {
	if d.Endpoint.Query == nil {
		return nil
	}
	fields, err := d.Endpoint.Query.Tree(d.values)
	if err != nil {
		return err
	}
	for _, field := range fields.Children {
		if err := d.Endpoint.AllowsParameter(field.Name); err != nil {
			return err
		}
	}
	query, err := payload.EncodeForm(fields, d.Endpoint.Charset)
	if query != "" {
		query = querySeparator(d.url) + query
		d.url, d.Shown, d.mappedQuery = d.url+query, d.Shown+query, true
	}
	return err
}

func querySeparator(url string) string {
	if strings.Contains(url, "?") {
		return "&"
	}
	return "?"
}

func (d *Draft) buildHeaders() error {
	if d.Endpoint.Headers == nil {
		return nil
	}
	fields, err := d.Endpoint.Headers.Tree(d.values)
	if err != nil {
		return err
	}
	if fields.Shape != expression.Mapping || fields.Given {
		return errors.New("must give a map whose names the expression spells out")
	}
	for _, field := range fields.Children {
		if err := d.addHeader(field); err != nil {
			return err
		}
	}
	return nil
}

func (d *Draft) addHeader(field expression.Node) error {
	same := func(h header) bool { return catalog.HeaderKey(h.name) == catalog.HeaderKey(field.Name) }
	switch err := d.Endpoint.AllowsHeader(field.Name); {
	case err != nil || field.Shape == expression.Nothing:
		return err
	case field.Shape != expression.Leaf:
		return fmt.Errorf("the header %s must be a string, a number or a boolean", field.Name)
	case slices.ContainsFunc(d.headers, same):
		return fmt.Errorf("the header %s is given twice", field.Name)
	}
	value, err := d.headerValue(field.Name, field.Text)
	d.headers = append(d.headers, header{field.Name, field.Text, value})
	return err
}

func (d *Draft) headerValue(name, text string) (string, error) {
	if !catalog.FitsHeader(text) {
		return "", fmt.Errorf("the header %s holds a line end, a control character or an outer space", name)
	}
	value, err := d.Endpoint.Charset.Encode([]byte(text))
	if err != nil {
		return "", fmt.Errorf("the header %s %w", name, err)
	}
	return string(value), nil
}

func (d *Draft) buildBody() (err error) {
	if d.Text, err = d.bodyText(); err == nil && d.Text != nil {
		d.body, err = d.Endpoint.Charset.Encode(d.Text)
	}
	return err
}

func (d *Draft) bodyText() ([]byte, error) {
	h := d.Endpoint
	switch {
	case h.PostsArguments:
		return d.request.Arguments, nil
	case h.Body == nil:
		return nil, nil
	case h.Format == payload.JSON:
		return h.Body.JSON(d.values)
	}
	tree, err := h.Body.Tree(d.values)
	if err != nil {
		return nil, err
	}
	if h.Format == payload.XML {
		return payload.EncodeXML(tree, h.Charset)
	}
	form, err := payload.EncodeForm(tree, h.Charset)
	return []byte(form), err
}

// Describe completes what a binding saw on the wire with what was asked, so that it can be judged and recorded.
func (d *Draft) Describe(r Report, m Message) Report {
	target := d.Shown
	if !d.mappedQuery {
		target, _, _ = strings.Cut(target, "?")
	}
	if target == "" {
		target = d.Endpoint.Target
	}
	r.Target, r.Sent, r.draft, r.hidden = d.Endpoint.Method+" "+target, d.Text, d, m.Hidden
	return r
}

// Unbuilt is the report of a draft, or of its message, that could not be made.
func (d *Draft) Unbuilt(err error, m Message) Report {
	return d.Describe(Report{Delivery: NotSent, Cause: NotBuilt, Fault: err.Error()}, m)
}

func (d *Draft) shownHeaders() string {
	lines := make([]string, len(d.headers))
	for i, h := range d.headers {
		lines[i] = h.name + ": " + h.text
	}
	return strings.Join(lines, "\n")
}
