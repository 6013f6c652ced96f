package contracts

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"strconv"
	"strings"
	"time"
)

// Client calls the API under one credential. A refusal is returned as a *Problem.
type Client struct {
	// URL is the server's address, such as http://127.0.0.1:8080.
	URL string
	// Credential is a client's secret or a user's token.
	Credential string
	// Signer, if it is not nil, signs each request, and Credential is not sent.
	Signer *Signer
	// HTTP is http.DefaultClient if nil. Redirects are never followed.
	HTTP *http.Client
}

// As returns a copy of the client under another credential.
func (c Client) As(credential string) Client {
	c.Credential, c.Signer = credential, nil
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

const keyHeader = "Idempotency-Key"

func withKey(key string, options []Option) []Option {
	return append([]Option{Key(key)}, options...)
}

// noBody stands for the body of a request or an answer that has none.
type noBody struct{}

func send[Out, In any](ctx context.Context, c Client, method, path string, in In, options ...Option) (out Out, err error) {
	response, err := request(ctx, c, method, path, in, options)
	if err != nil {
		return out, err
	}
	defer response.Body.Close()
	return receive[Out](response)
}

func request[In any](ctx context.Context, c Client, method, path string, in In, options []Option) (*http.Response, error) {
	var body bytes.Buffer
	if _, none := any(in).(noBody); !none {
		encoder := json.NewEncoder(&body)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(in); err != nil {
			return nil, err
		}
	}
	r, err := http.NewRequestWithContext(ctx, method, strings.TrimRight(c.URL, "/")+path, &body)
	if err != nil {
		return nil, err
	}
	r.Header.Set("Authorization", c.authorization(Message{Method: method, Target: path, Body: body.Bytes()}))
	r.Header.Set("Content-Type", "application/json")
	for _, option := range options {
		option(r.Header)
	}
	return c.do(r)
}

func (c Client) authorization(m Message) string {
	if c.Signer == nil {
		return "Bearer " + c.Credential
	}
	return c.Signer.Sign(m, time.Now(), rand.Text()).Authorization()
}

// do follows no redirect, which would turn a POST into a GET and pass off that answer as its own.
func (c Client) do(request *http.Request) (*http.Response, error) {
	direct := *cmp.Or(c.HTTP, http.DefaultClient)
	direct.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return direct.Do(request)
}

// receive takes nothing for a success that has none of the answer's fields, as from a wrong address.
func receive[Out any](response *http.Response) (none Out, err error) {
	if _, empty := any(none).(noBody); empty && response.StatusCode == http.StatusNoContent {
		return none, nil
	}
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return none, fmt.Errorf("%w: %w", errCut, err)
	}
	var (
		out     Out
		problem Problem
	)
	if response.StatusCode < http.StatusMultipleChoices {
		if json.Unmarshal(body, &out) == nil && !reflect.ValueOf(&out).Elem().IsZero() {
			return out, nil
		}
	} else if json.Unmarshal(body, &problem) == nil && problem.Code != "" {
		problem.RetryAfter = retryAfterIn(response.Header)
		return none, &problem
	}
	return none, &foreignError{response.Status, response.StatusCode, retryAfterIn(response.Header)}
}

var errCut = errors.New("the answer did not arrive whole")

// foreignError is an answer from something other than the engine, such as a proxy.
type foreignError struct {
	status     string
	code       int
	retryAfter time.Duration
}

func (e *foreignError) Error() string {
	return "the server answered " + e.status + ", which is not a Countersign answer"
}

func retryAfterIn(header http.Header) time.Duration {
	if at, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return time.Until(at)
	}
	seconds, _ := strconv.ParseUint(header.Get("Retry-After"), 10, 31) // Anything else asks for no wait.
	return time.Duration(seconds) * time.Second
}
