package httptool

import (
	"bytes"
	"context"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/countersign-engine/countersign/domain/event"
)

const deadlineLayout = "2006-01-02T15:04:05.000Z"

func (c call) request(ctx context.Context, deadline time.Time) (*http.Request, error) {
	id := c.Command.String()
	request, err := http.NewRequestWithContext(ctx, c.method, c.endpoint.URLFor(id), bytes.NewReader(c.body))
	if err != nil {
		return nil, err
	}
	request.Header = c.header()
	if c.body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if c.write {
		// The transport would resend a request that has an Idempotency-Key, if it could read the body again or
		// knew it to be empty.
		request.Body, request.GetBody = io.NopCloser(bytes.NewReader(c.body)), nil
		request.Header.Set("Idempotency-Key", id)
		request.Header.Set("Countersign-Deadline", deadline.UTC().Format(deadlineLayout))
	}
	return request, nil
}

func (c call) header() http.Header {
	// Setting the top bit gives the span id its 16 digits, and keeps it from being zero.
	span := strconv.FormatUint(rand.Uint64()|1<<63, 16)
	header := make(http.Header, 14)
	header.Set("Accept", "application/json")
	header.Set("User-Agent", "countersign")
	header.Set("Traceparent", "00-"+event.TraceText(c.Trace)+"-"+span+"-01")
	p := c.Principal
	for _, field := range [...]struct{ name, value string }{
		{"Countersign-Tenant", p.Tenant}, {"Countersign-Client", p.Client},
		{"Countersign-User", p.User}, {"Countersign-Subject", p.Subject}, {"Countersign-Device", p.Device},
		{"Countersign-Organisation", p.Organisation}, {"Countersign-Workspace", p.Workspace},
	} {
		if field.value != "" {
			header.Set(field.name, url.PathEscape(field.value))
		}
	}
	return header
}
