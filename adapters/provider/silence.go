package provider

import (
	"errors"
	"time"
)

// lastBytesWithin is how long a finished stream may take to end, so that its connection can be used again.
const lastBytesWithin = 500 * time.Millisecond

var errSilent = errors.New("the provider was silent for too long")

// silence ends an exchange that makes no progress. Bytes alone are not progress, since heartbeats are bytes too.
type silence struct {
	limit time.Duration
	timer *time.Timer
}

func watch(limit time.Duration, expire func()) silence {
	if limit <= 0 {
		limit = time.Minute
	}
	return silence{limit, time.AfterFunc(limit, expire)}
}

func (s silence) restart() { s.timer.Reset(s.limit) }
func (s silence) pause()   { s.timer.Stop() }
func (s silence) windUp()  { s.timer.Reset(lastBytesWithin) }
