package mcpserver

import (
	"cmp"
	"net/http"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign-engine/countersign/projections"
)

// writeTimeout frees a call whose host has stopped reading.
const writeTimeout = time.Minute

// reply is the answer to one HTTP request. A call can outlive its request, so writes after finish are dropped.
type reply struct {
	http.ResponseWriter

	mu     sync.Mutex
	status int
	// live is set while the user is being asked. Otherwise the next write is the last, and need not be flushed apart.
	live, finished bool
}

func (r *reply) WriteHeader(status int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.begin(status)
}

func (r *reply) begin(status int) {
	if r.status == 0 {
		r.status = status
		r.Header().Set("Cache-Control", "no-store, no-transform")
		r.Header().Set("X-Accel-Buffering", "no")
		r.ResponseWriter.WriteHeader(status)
	}
}

func (r *reply) Write(data []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.finished {
		return 0, http.ErrHandlerTimeout
	}
	r.begin(http.StatusOK)
	control := http.NewResponseController(r.ResponseWriter)
	_ = control.SetWriteDeadline(time.Now().Add(writeTimeout)) // Without one, the write is only less bounded.
	n, err := r.ResponseWriter.Write(data)
	if err == nil && r.live {
		err = control.Flush()
	}
	return n, err
}

func (r *reply) setLive(live bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.live = live
}

func (r *reply) finish() (status int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.finished = true
	return cmp.Or(r.status, http.StatusOK)
}

func (r *reply) fail(status int, id jsontext.Value, f *fault) {
	if id == nil {
		id = jsontext.Value("null")
	}
	r.Header().Set("Content-Type", "application/json")
	r.WriteHeader(status)
	_, _ = r.Write(projections.Wire(message{Version: "2.0", ID: id, Error: f})) // The host has gone.
}
