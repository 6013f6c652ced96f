// Package provider asks language models for replies, in the OpenAI-style and FastGPT wire formats.
package provider

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/http/httptrace"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/adapters/egress"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/model"
)

// lenient takes what servers really send. Whatever is not UTF-8 becomes U+FFFD.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// Client reaches one provider. It is safe for concurrent use.
type Client struct {
	provider  *catalog.Provider
	transport http.RoundTripper
}

// Connect returns a client with connections of its own, which it makes as they are needed.
func Connect(provider *catalog.Provider, policy *catalog.Egress) *Client {
	return &Client{provider, egress.ForProvider(policy, provider)}
}

// Complete asks once for a reply, and never tries again. It gives onText each piece of the answer as it arrives, on the
// caller's goroutine: valid UTF-8, never empty and never thinking. Reply.Text is their sum, even after a failure,
// but a failed reply has no calls. An error is a *model.Error, or the context's if that ended, which also stops the provider.
func (c *Client) Complete(ctx context.Context, request model.Request, onText func(string)) (model.Reply, error) {
	complete := c.completeOpenAI
	if c.provider.Kind == catalog.FastGPT {
		complete = c.completeFastGPT
	}
	reply, err := complete(ctx, request, onText)
	if err != nil && ctx.Err() != nil {
		return reply, ctx.Err()
	}
	return reply, err
}

// exchange posts a body and has the format read the answer.
func (c *Client) exchange(ctx context.Context, request model.Request, body []byte, f format, said *transcript) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	expire := func() { cancel(errSlow) }
	said.silence = watch(c.provider.Timeouts, expire)
	defer said.silence.pause()
	defer time.AfterFunc(c.provider.Timeouts.Total, expire).Stop()
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteHeaders: func() { said.taken.Store(true) }})

	failure := model.Error{Code: model.Unreachable}
	response, err := c.post(ctx, request, "/chat/completions", body)
	if err == nil {
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			said.refused = true
			return refusal(response, time.Now())
		}
		failure = model.Error{Code: read(response.Body, f, said), Status: response.StatusCode}
		said.refused = said.size == 0 && (failure.Code == model.Unauthorized || failure.Code == model.RateLimited)
	}
	switch {
	case failure.Code == "":
		return nil
	case errors.Is(context.Cause(ctx), errSlow) && (failure.Code == model.Unreachable || failure.Code == model.Broken):
		failure.Code = model.TimedOut
	}
	return &failure
}

func (c *Client) post(ctx context.Context, request model.Request, path string, body []byte) (*http.Response, error) {
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, c.provider.URL+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	post.Header.Set("Content-Type", "application/json")
	post.Header.Set("Accept", "text/event-stream, application/json")
	// A compressor would hold text back, and cost each stream its window.
	post.Header.Set("Accept-Encoding", "identity")
	if key := c.provider.APIKey; key != "" {
		post.Header.Set("Authorization", "Bearer "+key)
	}
	if request.Trace != uuid.Nil {
		post.Header.Set("Traceparent", event.Traceparent(request.Trace, request.Attempt))
	}
	return c.transport.RoundTrip(post)
}
