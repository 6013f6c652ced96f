package provider

import (
	"errors"
	"time"

	"github.com/countersign-engine/countersign/domain/catalog"
)

// lastBytesWithin is how long a finished stream may take to end, so that its connection can be used again.
const lastBytesWithin = 500 * time.Millisecond

var errSlow = errors.New("the provider took too long")

// silence ends an exchange that makes no progress. Bytes alone are not progress, since heartbeats are bytes too.
type silence struct {
	gap   time.Duration
	timer *time.Timer
}

func watch(timeouts catalog.Timeouts, expire func()) silence {
	return silence{timeouts.Gap, time.AfterFunc(timeouts.FirstToken, expire)}
}

func (s silence) restart() { s.timer.Reset(s.gap) }
func (s silence) pause()   { s.timer.Stop() }
func (s silence) windUp()  { s.timer.Reset(lastBytesWithin) }
