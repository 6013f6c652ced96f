package contracts

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"time"
)

// serverWait is how long the engine waits for a command's outcome before it answers.
const serverWait = 30 * time.Second

var errSilent = errors.New("the connection has gone silent")

// client is the session's, under its latest token, with connections that cannot hang.
func (s *Session) client() Client {
	c := s.Client
	if token := s.renewed.Load(); token != nil {
		c = c.As(*token)
	}
	c.HTTP = new(*cmp.Or(c.HTTP, http.DefaultClient))
	c.HTTP.Transport = watchdog{next: cmp.Or(c.HTTP.Transport, http.DefaultTransport), silence: cmp.Or(s.Silence, 10*time.Second)}
	return c
}

// watchdog ends a request whose connection has died without closing. A live stream has heartbeats.
type watchdog struct {
	next    http.RoundTripper
	silence time.Duration
}

func (w watchdog) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	alarm := time.AfterFunc(serverWait+w.silence, func() { cancel(errSilent) })
	defer alarm.Stop()
	response, err := w.next.RoundTrip(request.WithContext(ctx))
	if err != nil {
		cancel(err)
		return nil, err
	}
	response.Body = watchedBody{response.Body, alarm, w.silence, cancel}
	return response, nil
}

type watchedBody struct {
	io.ReadCloser
	alarm   *time.Timer
	silence time.Duration
	release context.CancelCauseFunc
}

func (b watchedBody) Read(p []byte) (int, error) {
	b.alarm.Reset(b.silence)
	defer b.alarm.Stop()
	return b.ReadCloser.Read(p)
}

func (b watchedBody) Close() error {
	defer b.release(nil)
	return b.ReadCloser.Close()
}
