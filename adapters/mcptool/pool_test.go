package mcptool

import (
	"strconv"
	"testing"
	"time"
)

func TestThePoolIsBoundedAndGivesUpItsOldestSessions(t *testing.T) {
	t.Parallel()
	p, began := newPool(), time.Now().Add(-time.Second)
	user := func(n int) owner { return owner{user: strconv.Itoa(n)} }
	for n := range 10 * maxIdle {
		p.add(&session{}, user(n))
	}
	if p.take(user(9*maxIdle-1)) != nil || p.take(user(9*maxIdle)) == nil || p.take(user(9*maxIdle)) != nil {
		t.Error("it must hold the newest sessions only, and lend each to one call")
	}
	if evicted, rest := len(p.expire(began)), len(p.expire(time.Now())); evicted != maxIdle || rest != maxIdle-1 || len(p.crowded) != 1 {
		t.Errorf("it gave up %d sessions, and then %d", evicted, rest)
	}
}
