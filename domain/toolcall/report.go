// Package toolcall describes one call to an outside system, and holds the one rule for what its answer means.
package toolcall

import (
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/identity"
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
	// Command is set for a write and for a question about one.
	Command uuid.UUID
	// SendBy is the last moment at which a write may leave.
	SendBy time.Time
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
	TooLate       Cause = "too_late"
	TimedOut      Cause = "timed_out"
	Disconnected  Cause = "disconnected"
	TooLarge      Cause = "answer_too_large"
)

// Report is a binding's account of one call.
type Report struct {
	Delivery Delivery
	// Cause is set with Answered only if Body is incomplete.
	Cause Cause
	// Target names the request without its credentials.
	Target string
	Sent   []byte
	Status int
	Body   []byte
	Took   time.Duration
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
	Target  string `json:"target,omitzero"`
	Request string `json:"request,omitzero"`
	// Answer is left out when it is the same text as the result.
	Answer string `json:"answer,omitzero"`
}

// Evidence is the report as a trace keeps it, next to the result that was drawn from it.
func (r Report) Evidence(result jsontext.Value) (Exchange, Transcript) {
	transcript := Transcript{Target: excerpt([]byte(r.Target)), Request: excerpt(r.Sent)}
	if strings.TrimSpace(string(r.Body)) != string(result) {
		transcript.Answer = excerpt(r.Body)
	}
	return Exchange{Delivery: r.Delivery, Cause: r.Cause, Status: r.Status, DurationMs: r.Took.Milliseconds()}, transcript
}

func excerpt(body []byte) string {
	if len(body) > maxEvidence {
		return strings.ToValidUTF8(string(body[:maxEvidence]), "\uFFFD") + "…"
	}
	return strings.ToValidUTF8(string(body), "\uFFFD")
}
