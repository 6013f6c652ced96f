package toolcall

import (
	"cmp"
	"net/url"
	"strings"
	"time"

	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/payload"
	"github.com/countersign-engine/countersign/domain/redact"
)

const deadlineLayout = "2006-01-02T15:04:05.000Z"

// Stamp is what differs between two attempts at one call.
type Stamp struct {
	Now time.Time
	// Nonce is random. Only an endpoint with a credential needs one.
	Nonce string
	// Token comes from the credential's login.
	Token string
}

// Message is a request as it goes on the wire.
type Message struct {
	Method, URL string
	// Header keeps each name as the catalog spells it, since some systems tell the cases apart.
	Header map[string][]string
	Body   []byte
	// Shown is the URL with its variables unexpanded. It and Header may hold what is in Hidden.
	Shown  string
	Hidden redact.Secrets
}

// Message finishes the draft for one attempt. Its error is a *BuildError.
func (d *Draft) Message(stamp Stamp) (Message, error) {
	m := Message{Method: d.Endpoint.Method, URL: d.url, Shown: d.Shown, Body: d.body, Header: make(map[string][]string, 14)}
	m.set("Accept", "application/json")
	if d.Endpoint.Format == payload.XML {
		m.set("Accept", "application/xml, text/xml, */*")
	}
	m.set("User-Agent", "countersign")
	if d.body != nil {
		m.set("Content-Type", d.Endpoint.ContentType)
	}
	if d.Kind != Login {
		m.identify(d.request)
	}
	if d.Kind == Write {
		m.set("Idempotency-Key", d.request.Command.String())
		m.set("Countersign-Deadline", stamp.Now.Add(d.Timeout).UTC().Format(deadlineLayout))
	}
	for name, value := range d.framing {
		if value != "" {
			m.set(name, value)
		}
	}
	for _, h := range d.headers {
		m.setMapped(h.name, h.value)
	}
	if d.Endpoint.Credential == nil {
		return m, nil
	}
	err := d.prove(&m, stamp)
	return m, err
}

func (m *Message) set(name, value string) { m.Header[name] = []string{value} }

// setMapped sets a header that the catalog names. Accept is the only one of the engine's that it may.
func (m *Message) setMapped(name, value string) {
	if strings.EqualFold(name, "Accept") {
		name = "Accept"
	}
	m.set(name, value)
}

func (m *Message) identify(r Request) {
	m.set("Traceparent", event.Traceparent(r.Trace, cmp.Or(r.Read, r.Command)))
	p := r.Principal
	for _, field := range [...]struct{ name, value string }{
		{"Countersign-Tenant", p.Tenant}, {"Countersign-Client", p.Client},
		{"Countersign-User", p.User}, {"Countersign-Subject", p.Subject}, {"Countersign-Device", p.Device},
		{"Countersign-Organisation", p.Organisation}, {"Countersign-Workspace", p.Workspace},
	} {
		if field.value != "" {
			m.set(field.name, url.PathEscape(field.value))
		}
	}
}
