// Package toolcall builds one call to an outside system, and holds the one rule for what its answer means.
package toolcall

import (
	"bytes"
	"cmp"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/payload"
	"github.com/countersign-engine/countersign/domain/redact"
)

const (
	// MaxAnswer is the largest answer that a binding reads.
	MaxAnswer = 4 << 20
	// maxEvidence is how much of a request's or an answer's body a trace keeps beside the result.
	maxEvidence = 64 << 10
)

// Request asks a binding to call a tool.
type Request struct {
	Tool      *catalog.Tool
	Catalog   *catalog.Catalog
	Principal *identity.Principal
	Arguments jsontext.Value
	Trace     uuid.UUID
	// Read is the stream that will record a read.
	Read uuid.UUID
	// Command is set for a write and for a question about one.
	Command uuid.UUID
	// SendBy is the last moment at which a write may leave.
	SendBy time.Time
	// Plan is set once a flow action is prepared, and Comment only for its write.
	Plan    *Plan
	Comment string
}

// Delivery is all that a binding knows about a call. It never judges the answer.
type Delivery string

// The deliveries.
const (
	// NotSent means that no byte of the request can have reached the system.
	NotSent  Delivery = "not_sent"
	Answered Delivery = "answered"
	InDoubt  Delivery = "in_doubt"
)

// Cause says why a call has no answer, or only part of one, without quoting an address or a body.
type Cause string

// The causes.
const (
	Unreachable   Cause = "unreachable"
	EgressRefused Cause = "egress_refused"
	NotBuilt      Cause = "request_not_built"
	LoginFailed   Cause = "login_failed"
	TooLate       Cause = "too_late"
	TimedOut      Cause = "timed_out"
	Disconnected  Cause = "disconnected"
	TooLarge      Cause = "answer_too_large"
	// NotUnderstood is for a binding that must read an answer in order to go on.
	NotUnderstood Cause = "answer_not_understood"
)

// Report is a binding's account of one call.
type Report struct {
	Delivery Delivery
	// Cause is set with Answered only if Body is incomplete or of no use.
	Cause Cause
	// Target names the request without its credentials.
	Target string
	Sent   []byte
	Status int
	// Header has canonical names.
	Header map[string][]string
	Body   []byte
	// IsError is an MCP tool's own mark on its result.
	IsError bool
	Took    time.Duration
	// Fault says why the request could not be built, or its login failed. It is content.
	Fault string
	// Reason is the binding's own account of a refusal, in words fit for the user.
	Reason string

	// draft and hidden are set by Draft.Describe.
	draft  *Draft
	hidden redact.Secrets
}

// Exchange is the clear part of a call's record.
type Exchange struct {
	Delivery   Delivery `json:"delivery"`
	Cause      Cause    `json:"cause,omitzero"`
	Status     int      `json:"status,omitzero"`
	DurationMs int64    `json:"durationMs"`
}

// Transcript is the sealed part of a call's record.
type Transcript struct {
	Target string `json:"target,omitzero"`
	// Headers are those that the catalog maps, one to a line.
	Headers string `json:"headers,omitzero"`
	Request string `json:"request,omitzero"`
	// Answer is left out when it is the same text as the result.
	Answer string `json:"answer,omitzero"`
	// Fault says why the request was not made, or the rules could not decide.
	Fault string `json:"fault,omitzero"`
}

// Evidence is the report as a trace keeps it, next to the outcome that was drawn from it. It holds no secret.
func (r Report) Evidence(outcome Outcome) (Exchange, Transcript) {
	transcript := Transcript{
		Target: r.excerpt([]byte(r.Target)), Request: r.excerpt(r.Sent), Fault: r.excerpt([]byte(cmp.Or(r.Fault, outcome.Fault))),
	}
	if r.draft != nil {
		transcript.Headers = r.excerpt([]byte(r.draft.shownHeaders()))
	}
	if answer := r.answer().Text; !bytes.Equal(bytes.TrimSpace(answer), outcome.Result) {
		transcript.Answer = r.excerpt(answer)
	}
	return Exchange{Delivery: r.Delivery, Cause: r.Cause, Status: r.Status, DurationMs: r.Took.Milliseconds()}, transcript
}

// Understood is the answer as rules see it in response.body, with its secrets hidden.
func (r Report) Understood() jsontext.Value { return r.hidden.JSON(r.answer().Value()) }

func (r Report) answer() payload.Answer {
	var (
		dialect     payload.Dialect
		contentType string
	)
	if r.draft != nil {
		dialect = r.draft.Endpoint.Dialect
	}
	if declared := r.Header["Content-Type"]; len(declared) > 0 {
		contentType = declared[0]
	}
	return dialect.Read(contentType, r.Body)
}

// excerpt hides secrets before it cuts, or it could keep the start of one.
func (r Report) excerpt(body []byte) string {
	text := r.hidden.Text(string(body))
	if len(text) > maxEvidence {
		return strings.ToValidUTF8(text[:maxEvidence], "\uFFFD") + "…"
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
