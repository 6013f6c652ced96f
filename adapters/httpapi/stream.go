package httpapi

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/countersign-engine/countersign/commands/turn"
	"github.com/countersign-engine/countersign/contracts"
)

const (
	sseType    = "text/event-stream"
	ndjsonType = "application/x-ndjson"
	// stallTimeout is how long a reader may take nothing before it is dropped. It can resume.
	stallTimeout = 30 * time.Second
)

// streaming is operation for a route whose answer is a turn's frames.
func streaming[In any](o Operation, open func(*exchange, In) (*turn.Stream, error)) Operation {
	o.Streams = true
	return operation(o, func(x *exchange, in In) (_ none, err error) {
		x.stream, err = open(x, in)
		return none{}, err
	})
}

// cursor prefers the header, which an EventSource adds to its unchanged URL when it reconnects.
func (x *exchange) cursor() string { return cmp.Or(x.Header.Get("Last-Event-ID"), x.query("after")) }

// sendStream returns its status. Once the stream has begun, an error can only close it, and the reader resumes.
func sendStream(w http.ResponseWriter, r *http.Request, stream *turn.Stream) int {
	if stream.Exhausted() {
		respond(w, http.StatusNoContent, "", nil)
		return http.StatusNoContent
	}
	contentType, write, pending := sseType, writeSSE, bytes.NewBufferString("retry: 500\n")
	if strings.Contains(r.Header.Get("Accept"), ndjsonType) {
		contentType, write, pending = ndjsonType, writeNDJSON, new(bytes.Buffer)
	}
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Cache-Control", "no-store, no-transform")
	w.Header().Set("X-Accel-Buffering", "no")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	control := http.NewResponseController(w)
	if control.Flush() != nil {
		return http.StatusOK
	}
	_ = stream.Send(r.Context(), func(frames []contracts.Frame) error {
		write(pending, frames)
		_ = control.SetWriteDeadline(time.Now().Add(stallTimeout))
		_, err := pending.WriteTo(w)
		pending = new(bytes.Buffer)
		return cmp.Or(err, control.Flush())
	})
	return http.StatusOK
}

// writeSSE puts no blank line after a heartbeat: on a connection that has had no id yet, the standard lets that
// wipe a reader's cursor. Compact JSON has no line break, so nobody's text can end a field.
func writeSSE(out *bytes.Buffer, frames []contracts.Frame) {
	if len(frames) == 0 {
		out.WriteString(": heartbeat\n")
	}
	for _, f := range frames {
		fmt.Fprintf(out, "id: %d\nevent: %s\ndata: %s\n\n", f.ID, f.Kind, f.Data)
	}
}

func writeNDJSON(out *bytes.Buffer, frames []contracts.Frame) {
	if len(frames) == 0 {
		out.WriteByte('\n')
	}
	for _, f := range frames {
		fmt.Fprintf(out, `{"kind":"%s","id":%d`, f.Kind, f.ID)
		if len(f.Data) > len("{}") {
			out.WriteByte(',')
		}
		out.Write(f.Data[1:])
		out.WriteByte('\n')
	}
}
