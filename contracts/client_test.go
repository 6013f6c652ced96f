package contracts_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/countersign-engine/countersign/contracts"
)

func TestAnotherServersAnswerIsNeitherASuccessNorAProblem(t *testing.T) {
	t.Parallel()
	for _, answer := range []struct {
		status int
		body   string
	}{
		{200, "<html>"}, {200, `{"ok":true}`}, {200, "null"}, {200, ""}, {204, ""}, {502, "<html>"}, {404, `{"message":"no"}`}, {301, ""}, {307, ""},
	} {
		var requests atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			requests.Add(1)
			w.Header().Set("Location", "/moved")
			w.WriteHeader(answer.status)
			_, _ = io.WriteString(w, answer.body)
		}))
		_, err := contracts.Client{URL: server.URL}.Prepare(t.Context(), "key-1", contracts.PrepareRequest{Tool: "book"})
		server.Close()
		if _, refused := errors.AsType[*contracts.Problem](err); err == nil || refused || !strings.Contains(err.Error(), "not a Countersign answer") {
			t.Errorf("%v gave the error %v", answer, err)
		}
		if requests.Load() != 1 {
			t.Errorf("%v led to %d requests", answer, requests.Load())
		}
	}
}
