package contracts

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// Client calls the API under one credential. A refusal is returned as a *Problem.
type Client struct {
	// URL is the server's address, such as http://127.0.0.1:8080.
	URL string
	// Credential is a client's secret or a user's token.
	Credential string
	// HTTP is http.DefaultClient if nil.
	HTTP *http.Client
}

// As returns a copy of the client under another credential.
func (c Client) As(credential string) Client {
	c.Credential = credential
	return c
}

// Option adds a header to one request.
type Option func(http.Header)

// InTrace records the request under a trace id of 32 hex digits.
func InTrace(traceID string) Option {
	return func(h http.Header) { h.Set("Traceparent", "00-"+traceID+"-0000000000000001-01") }
}

// WaitFor bounds how long the server waits for a command's outcome, in whole seconds.
func WaitFor(wait time.Duration) Option {
	return func(h http.Header) { h.Set("Prefer", fmt.Sprintf("wait=%d", wait/time.Second)) }
}

func withKey(key string, options []Option) []Option {
	return append([]Option{func(h http.Header) { h.Set("Idempotency-Key", key) }}, options...)
}

// noBody stands for the body of a request or an answer that has none.
type noBody struct{}

func send[Out, In any](ctx context.Context, c Client, method, path string, in In, options ...Option) (out Out, err error) {
	var body bytes.Buffer
	if _, none := any(in).(noBody); !none {
		encoder := json.NewEncoder(&body)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(in); err != nil {
			return out, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimRight(c.URL, "/")+path, &body)
	if err != nil {
		return out, err
	}
	request.Header.Set("Authorization", "Bearer "+c.Credential)
	request.Header.Set("Content-Type", "application/json")
	for _, option := range options {
		option(request.Header)
	}
	if c.HTTP == nil {
		c.HTTP = http.DefaultClient
	}
	response, err := c.HTTP.Do(request)
	if err != nil {
		return out, err
	}
	defer response.Body.Close()
	err = receive(response, &out)
	return out, err
}

func receive[Out any](response *http.Response, out *Out) error {
	if response.StatusCode == http.StatusNoContent {
		return nil
	}
	if response.StatusCode < http.StatusMultipleChoices {
		return json.NewDecoder(response.Body).Decode(out)
	}
	problem := new(Problem)
	if err := json.NewDecoder(response.Body).Decode(problem); err != nil || problem.Code == "" {
		return fmt.Errorf("the server answered %s, which is not a Countersign answer", response.Status)
	}
	return problem
}
