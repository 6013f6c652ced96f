package httpapi

import (
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/problem"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/projections"
)

const (
	jsonType    = "application/json"
	problemType = "application/problem+json"
	plainText   = "text/plain; charset=utf-8"

	// An answer above largeAnswer may not fit the socket's buffer, so its reader gets a time limit.
	largeAnswer  = 16 << 10
	writeTimeout = time.Minute
)

func encode[T any](value T) []byte { return append(projections.Wire(value), '\n') }

func respond(w http.ResponseWriter, status int, contentType string, body []byte) {
	if len(body) > largeAnswer {
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(writeTimeout))
	}
	header := w.Header()
	header.Set("Cache-Control", "no-store")
	if len(body) > 0 {
		header.Set("Content-Type", contentType)
		header.Set("Content-Length", strconv.Itoa(len(body)))
		header.Set("X-Content-Type-Options", "nosniff")
	}
	w.WriteHeader(status)
	_, _ = w.Write(body) // The caller has gone, and asks again with the same key.
}

// refuse answers with the error's problem, and returns its status. It logs the route's pattern and never the
// URL, whose query can name a person.
func (a *API) refuse(w http.ResponseWriter, r *http.Request, trace uuid.UUID, err error) int {
	p := *problem.Of(err)
	if p.TraceID == "" {
		p.TraceID = event.TraceText(trace)
	}
	switch p.Status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", strconv.Itoa(max(1, int(math.Ceil(p.RetryAfter.Seconds())))))
	}
	if p.Status >= http.StatusInternalServerError && r.Context().Err() == nil {
		a.Logger.Warn("a request failed", "route", r.Pattern, "traceId", p.TraceID, "code", p.Code, "error", err)
	}
	respond(w, p.Status, problemType, encode(p))
	return p.Status
}
