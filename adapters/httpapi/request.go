package httpapi

import (
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/write"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/arguments"
	"github.com/countersign-engine/countersign/domain/event"
)

const (
	defaultWait    = 30 * time.Second
	maxWaitSeconds = 600
	spanIDBytes    = 8
)

// traceOf starts a new trace unless the request has a valid traceparent. New ids are in time order, which
// keeps their index compact.
func traceOf(r *http.Request) uuid.UUID {
	if trace, _ := traceparent(r); trace != uuid.Nil {
		return trace
	}
	return uuid.Must(uuid.NewV7())
}

func traceparent(r *http.Request) (trace uuid.UUID, span string) {
	if parent := r.Header.Get("Traceparent"); parent != "" {
		if fields := strings.Split(parent, "-"); len(fields) >= 4 {
			return event.ParseTrace(fields[1]), fields[2]
		}
	}
	return uuid.Nil, ""
}

// parentSpan is nil unless the request names the span that it was sent from.
func parentSpan(r *http.Request) []byte {
	trace, span := traceparent(r)
	if id, err := hex.DecodeString(span); trace != uuid.Nil && err == nil && len(id) == spanIDBytes && strings.Trim(span, "0") != "" {
		return id
	}
	return nil
}

// id is uuid.Nil for text that is no id, which then gets the same answer as any id that does not exist.
func (x *exchange) id() uuid.UUID {
	id, err := uuid.Parse(x.PathValue("id"))
	if err != nil {
		return uuid.Nil
	}
	return id
}

func (x *exchange) terms() write.Terms {
	return write.Terms{Key: x.Header.Get("Idempotency-Key"), Wait: preferredWait(x.Header.Values("Prefer"))}
}

// preferredWait ignores what it does not understand, as RFC 7240 asks.
func preferredWait(headers []string) time.Duration {
	for preference := range strings.SplitSeq(strings.Join(headers, ","), ",") {
		preference, _, _ = strings.Cut(preference, ";")
		if name, value, _ := strings.Cut(preference, "="); strings.EqualFold(strings.TrimSpace(name), "wait") {
			if seconds, err := strconv.ParseUint(strings.Trim(value, ` "`), 10, 64); err == nil || errors.Is(err, strconv.ErrRange) {
				return time.Duration(min(seconds, maxWaitSeconds)) * time.Second
			}
		}
	}
	return defaultWait
}

func (x *exchange) awaited(c contracts.Command, err error) (contracts.Command, error) {
	if c.State.Running() {
		x.status = http.StatusAccepted
	}
	return c, err
}

// checkQuery refuses what an operation would ignore, since a mistyped filter would widen its answer.
func checkQuery(raw string, known []Parameter) error {
	if raw == "" {
		return nil
	}
	values, err := url.ParseQuery(raw)
	if err != nil {
		return malformed("the query string is not valid")
	}
	for name, given := range values {
		if len(given) > 1 || !slices.ContainsFunc(known, func(p Parameter) bool { return p.Name == name }) {
			return malformed(fmt.Sprintf("the query parameter %s is unknown or repeated", arguments.JoinField("", name)))
		}
	}
	return nil
}

func (x *exchange) query(name string) string { return x.URL.Query().Get(name) }

// page turns a limit that is no number into one that is out of range, so both get the same answer.
func (x *exchange) page() contracts.Page {
	page := contracts.Page{Cursor: x.query("cursor")}
	if text := x.query("limit"); text != "" {
		if page.Limit, _ = strconv.Atoi(text); page.Limit == 0 {
			page.Limit = -1
		}
	}
	return page
}

func (x *exchange) instant(name string) (time.Time, error) {
	if x.query(name) == "" {
		return time.Time{}, nil
	}
	at, err := time.Parse(time.RFC3339, x.query(name))
	if err != nil {
		return at, contracts.InvalidArgument(name, "must be a time such as 2030-01-31T09:00:00Z, with any + written as %2B")
	}
	return at, nil
}
