package mcpserver

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign-engine/countersign/domain/identity"
)

func TestSessionsAreBoundedInNumberAndIdleTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := mcp.NewServer(&mcp.Implementation{Name: "test"}, nil)
		table := newSessions(bounds{total: 3, ofPrincipal: 2, idle: time.Minute})
		one, other := &identity.Principal{Tenant: "one"}, &identity.Principal{Tenant: "other"}
		open := func(p *identity.Principal, want error) *session {
			t.Helper()
			s, err := table.open(server, p)
			if !errors.Is(err, want) {
				t.Fatalf("got %v, want %v", err, want)
			}
			return s
		}
		expectAlive := func(s *session, want bool) {
			t.Helper()
			synctest.Wait()
			if alive := s.life.Err() == nil; alive != want {
				t.Fatalf("alive is %t, want %t", alive, want)
			}
		}

		first, second := open(one, nil), open(one, nil)
		open(one, errTooMany)
		busy := open(other, nil)
		open(other, errTooMany)

		greet(t, first, second)
		table.release(second)
		time.Sleep(time.Second)
		table.release(first)
		open(other, errTooMany)
		ungreeted := open(one, nil)
		expectAlive(second, false)
		table.release(ungreeted)
		expectAlive(ungreeted, false)

		time.Sleep(time.Minute - time.Second)
		expectAlive(first, true)
		time.Sleep(time.Second)
		expectAlive(first, false)
		expectAlive(busy, true)

		table.drain()
		expectAlive(busy, false)
		open(one, errStopping)
		// The bubble fails the test if a connection's goroutine is left.
		table.release(busy)
	})
}

func greet(t *testing.T, sessions ...*session) {
	for _, s := range sessions {
		send(t.Context(), t, s, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"capabilities":{"elicitation":{}}}}`, httptest.NewRecorder())
	}
}

func send(ctx context.Context, t *testing.T, s *session, body string, w http.ResponseWriter) {
	m, invalid := readMessage([]byte(body))
	if invalid != nil {
		t.Error(invalid.Message)
	}
	c := &call{session: s, reply: &reply{writer: w}}
	defer c.reply.finish()
	if err := c.deliver(ctx, m); err != nil {
		t.Error(err)
	}
}
