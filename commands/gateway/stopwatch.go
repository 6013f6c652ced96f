package gateway

import (
	"time"

	"github.com/countersign-engine/countersign/domain/usage"
)

// stopwatch times the pieces of an answer.
type stopwatch struct {
	began, last       time.Time
	first, longestGap time.Duration
}

func (w *stopwatch) tick() {
	now := time.Now()
	if w.last.IsZero() {
		w.first = now.Sub(w.began)
	} else {
		w.longestGap = max(w.longestGap, now.Sub(w.last))
	}
	w.last = now
}

func (w *stopwatch) outcome() usage.Outcome {
	return usage.Outcome{DurationMs: time.Since(w.began).Milliseconds(), FirstTextMs: w.first.Milliseconds(), LongestGapMs: w.longestGap.Milliseconds()}
}
