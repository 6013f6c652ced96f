package mcpserver

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign-engine/countersign/domain/identity"
)

const (
	ask = `{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"ask"}}`
	yes = `{"jsonrpc":"2.0","id":1,"result":{"action":"accept","content":{"confirm":true}}}`
)

// asking opens a session whose one tool asks the user, and passes on what came of that.
func asking(t *testing.T) (*session, <-chan error) {
	t.Helper()
	server, verdicts := mcp.NewServer(&mcp.Implementation{Name: "test"}, nil), make(chan error, 1)
	server.AddSendingMiddleware(withSchema)
	server.AddTool(&mcp.Tool{Name: "ask", InputSchema: confirmation}, func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		verdicts <- callOf(request).Confirm(ctx, "Book it?")
		return &mcp.CallToolResult{}, nil
	})
	table := newSessions(bounds{total: 1, ofPrincipal: 1, idle: time.Hour})
	s, err := table.open(server, &identity.Principal{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		table.drain()
		table.release(s)
	})
	greet(t, s)
	return s, verdicts
}

func TestAStreamIsKeptAliveWhileItsUserThinks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, verdicts := asking(t)
		stream := httptest.NewRecorder()
		go send(t.Context(), t, s, ask, stream)
		time.Sleep(2*heartbeat + time.Second)
		synctest.Wait()
		if got := stream.Body.String(); !stream.Flushed || !strings.Contains(got, string(confirmation)) || !strings.HasSuffix(got, "}\n\n:\n\n:\n\n") {
			t.Errorf("got %q, want the form and two comments, flushed", got)
		}
		send(t.Context(), t, s, yes, httptest.NewRecorder())
		if err := <-verdicts; err != nil {
			t.Error(err)
		}
		time.Sleep(2 * heartbeat)
		synctest.Wait()
		if got := stream.Body.String(); !strings.HasSuffix(got, `"id":7,"result":{"content":[]}}`+"\n\n") {
			t.Errorf("got %q, want the response last", got)
		}
	})
}

func TestHangingUpCancelsNothingAndKeepsTheID(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, verdicts := asking(t)
		ctx, hangUp := context.WithTimeout(t.Context(), time.Second)
		defer hangUp()
		send(ctx, t, s, ask, httptest.NewRecorder())
		time.Sleep(2 * heartbeat)

		second := httptest.NewRecorder()
		if send(t.Context(), t, s, ask, second); second.Code != http.StatusBadRequest {
			t.Errorf("the id of a running call got %d %s", second.Code, second.Body)
		}
		send(t.Context(), t, s, yes, httptest.NewRecorder())
		if err := <-verdicts; err != nil {
			t.Error(err)
		}
	})
}

type goneHost struct{ http.ResponseWriter }

func (goneHost) Write([]byte) (int, error) { return 0, http.ErrAbortHandler }

func TestAQuestionThatCannotBeSentIsWithdrawnAndTheSessionGoesOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, verdicts := asking(t)
		for range 2 {
			send(t.Context(), t, s, ask, goneHost{httptest.NewRecorder()})
			if err := <-verdicts; !errors.Is(err, errWithdrawn) {
				t.Errorf("got %v", err)
			}
		}
	})
}
