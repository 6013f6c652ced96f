package mcpserver

import (
	"cmp"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign-engine/countersign/domain/toolcall"
	"github.com/countersign-engine/countersign/projections"
)

const (
	// writeTimeout frees a call whose host has stopped reading.
	writeTimeout = time.Minute
	eventStream  = "text/event-stream"
)

// reply is the answer to one HTTP request. A call can outlive its request, so what is sent after the end is dropped.
type reply struct {
	writer http.ResponseWriter

	mu     sync.Mutex
	status int
	ended  bool
}

// frame makes an event of a message, which has no line break.
func frame(message []byte) []byte {
	return slices.Concat([]byte("event: message\ndata: "), message, []byte("\n\n"))
}

// interject sends an event at once, and leaves the stream open.
func (r *reply) interject(event []byte) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.write(http.StatusOK, eventStream, event); err != nil {
		return err
	}
	return http.NewResponseController(r.writer).Flush()
}

func (r *reply) conclude(event []byte) { r.end(http.StatusOK, eventStream, event) }

func (r *reply) empty(status int) { r.end(status, "", nil) }

func (r *reply) fail(status int, id jsontext.Value, f *toolcall.RPCError) {
	if id == nil {
		id = jsontext.Value("null")
	}
	r.end(status, "application/json", projections.Wire(message{Version: "2.0", ID: id, Error: f}))
}

// end does not flush, so that a short answer leaves in one packet.
func (r *reply) end(status int, contentType string, data []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	_ = r.write(status, contentType, data) // The host has gone.
	r.ended = true
}

func (r *reply) write(status int, contentType string, data []byte) error {
	if r.ended {
		return http.ErrHandlerTimeout
	}
	if r.status == 0 {
		r.status = status
		if header := r.writer.Header(); contentType != "" {
			header.Set("Content-Type", contentType)
			header.Set("Cache-Control", "no-store, no-transform")
			header.Set("X-Accel-Buffering", "no")
		}
		r.writer.WriteHeader(status)
	}
	_ = http.NewResponseController(r.writer).SetWriteDeadline(time.Now().Add(writeTimeout)) // Without one, the write is only less bounded.
	_, err := r.writer.Write(data)
	return err
}

func (r *reply) finish() (status int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ended = true
	return cmp.Or(r.status, http.StatusOK)
}
