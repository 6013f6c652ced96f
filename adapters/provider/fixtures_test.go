package provider_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/adapters/provider"
	"github.com/countersign-engine/countersign/adapters/provider/providertest"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/model"
)

// errand is a request and where it goes.
type errand struct {
	model.Request
	Provider *catalog.Provider
	Egress   *catalog.Egress
}

func (e errand) send(ctx context.Context, onText func(string)) (model.Reply, error) {
	return provider.Connect(e.Provider, e.Egress).Complete(ctx, e.Request, onText)
}

func requestTo(s *providertest.Server) errand {
	return errand{Provider: s.Provider(), Egress: providertest.Loopback, Request: model.Request{
		Model: "small", Trace: uuid.New(), Turn: uuid.New(),
		Tools: []model.Tool{{Name: "find", Input: []byte(`{"type":"object"}`)}},
		Messages: []model.Message{
			{Role: model.System, Text: "Help."}, {Role: model.User, Text: "Hello"}, {Role: model.Assistant, Text: "Yes?"}, {Role: model.User, Text: "明天"},
		},
	}}
}

// raw answers with exactly these bytes, each piece flushed by itself.
func raw(pieces ...string) providertest.Handler {
	return func(_ *providertest.Request, w *providertest.Writer) {
		for _, piece := range pieces {
			w.Raw(piece)
		}
		w.End()
	}
}

// complete also checks what is promised of every reply.
func complete(t *testing.T, request errand) (model.Reply, error) {
	t.Helper()
	var heard strings.Builder
	reply, err := request.send(t.Context(), func(piece string) {
		if heard.WriteString(piece); piece == "" || !utf8.ValidString(piece) {
			t.Errorf("heard %q", piece)
		}
	})
	if heard.String() != reply.Text || err != nil && len(reply.Calls) > 0 {
		t.Errorf("heard %.80q, and got %.80q with %d calls and %v", heard.String(), reply.Text, len(reply.Calls), err)
	}
	return reply, err
}

func expectText(t *testing.T, request errand, want string) model.Reply {
	t.Helper()
	reply, err := complete(t, request)
	if err != nil || reply.Text != want {
		t.Fatalf("got %q, %v; want %q", reply.Text, err, want)
	}
	return reply
}

func expectFailure(t *testing.T, request errand, want model.Code) (model.Reply, model.Error) {
	t.Helper()
	reply, err := complete(t, request)
	failure, ok := errors.AsType[*model.Error](err)
	if !ok || failure.Code != want {
		t.Fatalf("got %v, want %s", err, want)
	}
	return reply, *failure
}

func eventually(t *testing.T, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never happened")
		}
	}
}
