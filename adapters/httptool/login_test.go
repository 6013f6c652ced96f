package httptool_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

const loggingIn = `call: {http: {url: "${SYSTEM}/call", timeout: 1m, credential: his}}
credentials:
  - name: his
    tenant: mercy
    secrets: {password: "${PASSWORD}"}
    login:
      http: {url: "${SYSTEM}/login", timeout: 1m, body: secrets.password}
      token: response.body
      query: {token: token}
      rejected: response.body == "expired"`

// loginSystem holds each login until open is closed, and answers every other request with answer.
func loginSystem(t *testing.T, open <-chan struct{}, answer string) (*system, *atomic.Int32) {
	logins := new(atomic.Int32)
	return newSystem(t, func(w http.ResponseWriter, r *http.Request) {
		if accept(w, r); r.URL.Path != "/login" {
			fmt.Fprint(w, answer)
			return
		}
		number := logins.Add(1)
		select {
		case <-open:
		case <-t.Context().Done():
		}
		fmt.Fprintf(w, "token-%d", number)
	}), logins
}

func opened() <-chan struct{} {
	open := make(chan struct{})
	close(open)
	return open
}

func TestASlowLoginIsSharedAndOutlivesTheWriteThatBeganIt(t *testing.T) {
	t.Parallel()
	const others = 8
	open := make(chan struct{})
	s, logins := loginSystem(t, open, "")
	binding, request := newBinding(), requestTo(s.URL, catalog.L2, loggingIn)
	hurried := request
	hurried.SendBy = time.Now().Add(50 * time.Millisecond)
	expectReport(t, binding.Send(t.Context(), hurried), toolcall.NotSent, toolcall.LoginFailed)

	var writes sync.WaitGroup
	for range others {
		writes.Go(func() { binding.Send(t.Context(), request) })
	}
	close(open)
	writes.Wait()
	if s.expectRequests(t, 1+others); logins.Load() != 1 {
		t.Errorf("it logged in %d times", logins.Load())
	}
}

func TestARejectedTokenIsDroppedAndOnlyAReadIsSentAgainOnce(t *testing.T) {
	t.Parallel()
	s, logins := loginSystem(t, opened(), "expired")
	binding := newBinding()
	for range 2 {
		expectReport(t, binding.Send(t.Context(), requestTo(s.URL, catalog.L2, loggingIn)), toolcall.Answered, "")
	}
	expectReport(t, binding.Read(t.Context(), requestTo(s.URL, catalog.L0, loggingIn)), toolcall.Answered, "")
	if s.expectRequests(t, 8); logins.Load() != 4 {
		t.Errorf("it logged in %d times", logins.Load())
	}
}

func TestATokenIsKeptUntilItsCredentialIsEdited(t *testing.T) {
	t.Parallel()
	s, logins := loginSystem(t, opened(), "")
	binding := newBinding()
	for i, c := range []struct {
		entry  string
		logins int32
	}{
		{loggingIn, 1},
		{"description: Another version\n    " + loggingIn, 1},
		{strings.Replace(loggingIn, "${PASSWORD}", "${KEY}", 1), 2},
	} {
		expectReport(t, binding.Send(t.Context(), requestTo(s.URL, catalog.L2, c.entry)), toolcall.Answered, "")
		if logins.Load() != c.logins {
			t.Errorf("after call %d, it had logged in %d times", i, logins.Load())
		}
	}
}

func TestALoginObeysTheEgressGuard(t *testing.T) {
	t.Parallel()
	s, _ := loginSystem(t, opened(), "")
	request := requestTo(s.URL, catalog.L2, loggingIn)
	request.Catalog = new(catalog.Catalog)
	report := newBinding().Send(t.Context(), request)
	if expectReport(t, report, toolcall.NotSent, toolcall.LoginFailed); !strings.Contains(report.Fault, string(toolcall.EgressRefused)) {
		t.Errorf("the fault is %q", report.Fault)
	}
	s.expectRequests(t, 0)
}
