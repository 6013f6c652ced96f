package bus

import (
	"errors"
	"sync/atomic"
	"time"
)

const (
	// handOverLimit is how long a hand-over may be under way before the next ones stop waiting for theirs.
	handOverLimit = 100 * time.Millisecond
	// offerPause is how long offers fail at once after one has had no answer.
	offerPause = 5 * time.Second
)

// errSilent tells a sender to do without the broker. A connection can be up while its server is frozen, or while
// a stream has no leader, and each message would then cost its whole timeout.
var errSilent = errors.New("JetStream has stopped answering")

// moment is a time that goroutines share. Its zero value is unset.
type moment struct{ at atomic.Pointer[time.Time] }

func (m *moment) set() { m.at.Store(new(time.Now())) }

func (m *moment) clear() { m.at.Store(nil) }

func (m *moment) age() (age time.Duration, set bool) {
	if at := m.at.Load(); at != nil {
		return time.Since(*at), true
	}
	return 0, false
}
