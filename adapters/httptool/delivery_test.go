package httptool_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptrace"
	"os"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/adapters/egress/egresstest"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

func TestAWriteIsNotResentWhenAReusedConnectionIsCut(t *testing.T) {
	t.Parallel()
	for _, name := range []string{
		"method: POST", `method: POST, body: "null"`, "method: PUT", `method: PATCH, body: "null"`, "method: DELETE", "method: GET",
		"method: DELETE, body: args", `format: form, body: '{"note": null}'`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// An idle connection is soon closed, so on a busy machine it can take a few rounds to reuse one.
			for range 20 {
				if cutSecondWrite(t, name) {
					return
				}
			}
			t.Fatal("no connection was ever reused")
		})
	}
}

func cutSecondWrite(t *testing.T, mapping string) (reused bool) {
	s := newSystem(t, func(w http.ResponseWriter, r *http.Request) {
		if r.TransferEncoding != nil || r.Method != http.MethodGet && r.Header.Get("Content-Length") == "" {
			t.Errorf("the write has no length: %v, %v", r.TransferEncoding, r.Header)
		}
		if accept(w, r); r.URL.Path == "/cut" {
			panic(http.ErrAbortHandler)
		}
	})
	binding := newBinding()
	second := requestTo(s.URL, catalog.L2, `call: {http: {url: "${SYSTEM}/{args.path}", timeout: 1m, `+mapping+`}}`)
	first := second
	first.Arguments, second.Arguments = []byte(`{"path":"whole"}`), []byte(`{"path":"cut"}`)
	expectReport(t, binding.Send(t.Context(), first), toolcall.Answered, "")
	ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) { reused = reused || got.Reused }})
	expectReport(t, binding.Send(ctx, second), toolcall.InDoubt, toolcall.Disconnected)
	s.expectRequests(t, 2)
	return reused
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	t.Parallel()
	elsewhere := newSystem(t, accept)
	for _, status := range []int{301, 302, 303, 307, 308} {
		s := newSystem(t, http.RedirectHandler(elsewhere.URL, status).ServeHTTP)
		b, write := newBinding(), newRequest(catalog.L2, s.URL)
		for _, report := range []toolcall.Report{b.Send(t.Context(), write), b.Ask(t.Context(), write), b.Read(t.Context(), newRequest(catalog.L0, s.URL))} {
			if expectReport(t, report, toolcall.Answered, ""); report.Status != status {
				t.Errorf("got status %d, want %d", report.Status, status)
			}
		}
		s.expectRequests(t, 3)
	}
	elsewhere.expectRequests(t, 0)
}

func TestALateWriteIsNotSent(t *testing.T) {
	t.Parallel()
	s := newSystem(t, accept)
	request := newRequest(catalog.L2, s.URL)
	request.SendBy = time.Now().Add(-time.Millisecond)
	ctx := onConnect(t, func() { t.Error("it connected") })
	expectReport(t, newBinding().Send(ctx, request), toolcall.NotSent, toolcall.TooLate)
	s.expectRequests(t, 0)
}

func TestAWriteThatBecomesLateWhileConnectingIsNotSent(t *testing.T) {
	t.Parallel()
	s := newSystem(t, accept)
	request := newRequest(catalog.L2, s.URL)
	request.SendBy = time.Now().Add(500 * time.Millisecond)
	ctx := onConnect(t, func() { <-time.After(time.Until(request.SendBy) + time.Millisecond) })
	expectReport(t, newBinding().Send(ctx, request), toolcall.NotSent, toolcall.TooLate)
	s.expectRequests(t, 0)
}

func TestConnectingIsTriedFourTimes(t *testing.T) {
	t.Parallel()
	var attempts atomic.Int32
	ctx := onConnect(t, func() { attempts.Add(1) })
	expectReport(t, newBinding().Send(ctx, newRequest(catalog.L2, "http://"+egresstest.DeadAddress(t))), toolcall.NotSent, toolcall.Unreachable)
	if attempts.Load() != 4 {
		t.Errorf("it tried %d times", attempts.Load())
	}
}

// Where localhost also has an IPv6 address, that one is refused, and is the first to be tried.
func TestANameWhoseAllowedAddressIsDownIsUnreachable(t *testing.T) {
	t.Parallel()
	_, port, _ := net.SplitHostPort(egresstest.DeadAddress(t))
	report := newBinding().Send(t.Context(), newRequest(catalog.L2, "http://localhost:"+port))
	expectReport(t, report, toolcall.NotSent, toolcall.Unreachable)
}

func TestARefusedAddressIsNotSentToOrTriedAgain(t *testing.T) {
	t.Parallel()
	s := newSystem(t, accept)
	request := newRequest(catalog.L2, s.URL)
	request.Catalog = new(catalog.Catalog)
	var attempts atomic.Int32
	expectReport(t, newBinding().Send(onConnect(t, func() { attempts.Add(1) }), request), toolcall.NotSent, toolcall.EgressRefused)
	if s.expectRequests(t, 0); attempts.Load() != 1 {
		t.Errorf("it tried %d times", attempts.Load())
	}
}

func TestATLSFailureIsNotSent(t *testing.T) {
	t.Parallel()
	untrusted, plain := planSystem(t, accept), newSystem(t, accept)
	untrusted.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	untrusted.StartTLS()
	for name, s := range map[string]*system{"an unknown certificate": untrusted, "a server without TLS": plain} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			report := newBinding().Send(t.Context(), newRequest(catalog.L2, "https://"+s.Listener.Addr().String()))
			expectReport(t, report, toolcall.NotSent, toolcall.Unreachable)
			s.expectRequests(t, 0)
		})
	}
}

func TestAWriteThatGetsNoAnswerIsInDoubt(t *testing.T) {
	t.Parallel()
	s := newSystem(t, func(w http.ResponseWriter, r *http.Request) {
		accept(w, r)
		<-r.Context().Done()
	})
	request := newRequest(catalog.L2, s.URL)
	request.Tool.Call.Timeout = time.Second
	expectReport(t, newBinding().Send(t.Context(), request), toolcall.InDoubt, toolcall.TimedOut)
}

func TestAnIncompleteAnswerIsMarked(t *testing.T) {
	t.Parallel()
	sized := func(size int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(bytes.Repeat([]byte("a"), size)) }
	}
	for name, c := range map[string]struct {
		answer http.HandlerFunc
		want   toolcall.Cause
	}{
		"at the limit":   {sized(toolcall.MaxAnswer), ""},
		"over the limit": {sized(toolcall.MaxAnswer + 1), toolcall.TooLarge},
		"over the limit once unpacked": {func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			packed := gzip.NewWriter(w)
			defer packed.Close()
			_, _ = packed.Write(make([]byte, 2*toolcall.MaxAnswer))
		}, toolcall.TooLarge},
		"cut short": {func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Length", strconv.Itoa(100))
			sized(10)(w, r)
		}, toolcall.Disconnected},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSystem(t, c.answer)
			expectReport(t, newBinding().Send(t.Context(), newRequest(catalog.L2, s.URL)), toolcall.Answered, c.want)
			s.expectRequests(t, 1)
		})
	}
}

func TestASwitchOfProtocolDoesNotHoldTheCall(t *testing.T) {
	t.Parallel()
	s := newSystem(t, func(w http.ResponseWriter, r *http.Request) {
		accept(w, r)
		conn, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			t.Error(err)
			return
		}
		defer conn.Close()
		_ = conn.SetDeadline(time.Now().Add(patience / 2))
		_, _ = conn.Write([]byte("HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n"))
		if _, err := conn.Read(make([]byte, 1)); errors.Is(err, os.ErrDeadlineExceeded) {
			t.Error("the call outlasted its timeout")
		}
	})
	request := requestTo(s.URL, catalog.L2, `call: {http: {url: "${SYSTEM}", timeout: 10s}}`)
	report := newBinding().Send(t.Context(), request)
	if verdict := toolcall.JudgeWrite(request, report).Verdict; verdict != toolcall.Unclear || report.Status != http.StatusSwitchingProtocols {
		t.Errorf("status %d was judged %s", report.Status, verdict)
	}
}
