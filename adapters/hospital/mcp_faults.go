package hospital

import (
	"bytes"
	"context"
	"maps"
	"net/http"
	"sync/atomic"
)

// postponed is the context's key for where a relayed write leaves its fault, which must spoil the MCP answer and not the route's.
type postponed struct{}

func (h *Hospital) serveMCP(w http.ResponseWriter, r *http.Request) {
	var fault atomic.Value
	answer := capture(h.mcp(), r.WithContext(context.WithValue(r.Context(), postponed{}, &fault)))
	fired, _ := fault.Load().(Fault)
	fired.deliver(w, r, answer.send)
}

// unlessRelayed returns the fault that the route itself must deliver.
func (f Fault) unlessRelayed(r *http.Request) Fault {
	if later, relayed := r.Context().Value(postponed{}).(*atomic.Value); relayed {
		later.Store(f)
		return ""
	}
	return f
}

// held is an answer that has been written but not sent.
type held struct {
	bytes.Buffer
	header http.Header
	status int
}

func capture(handler http.Handler, r *http.Request) *held {
	answer := &held{header: http.Header{}, status: http.StatusOK}
	handler.ServeHTTP(answer, r)
	return answer
}

func (a *held) Header() http.Header { return a.header }

func (a *held) WriteHeader(status int) { a.status = status }

func (a *held) send(w http.ResponseWriter) {
	maps.Copy(w.Header(), a.header)
	w.WriteHeader(a.status)
	_, _ = a.WriteTo(w) // fails only when the caller has left
}
