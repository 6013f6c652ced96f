package e2e

import (
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func TestSSE07_ReadersThatStallHoldUpNobodyAndQueueNothing(t *testing.T) {
	t.Parallel()
	s := ssePlan(t, sseOrigin)
	// The heap then stays close to what is live.
	s.config.Env = append(s.config.Env, "GOGC=25")
	s.Node = s.config.Start(t)
	user := s.patient("patient-1")
	turn := s.begin(t, user, "talker", sseEvents)
	stalled := make([]*sseStream, 24)
	for i := range stalled {
		stalled[i] = sseFollow(t, user, sseFormats[i%2], turn.id)
	}

	// A control character takes six bytes on the wire, so the stream is 12 MiB: far more than a socket holds.
	piece := "x" + strings.Repeat("\x01", 64<<10)
	for range 16 {
		turn.say(piece)
	}
	sseExpectGoesOn(t, s.patient("patient-2"), sseConverse(t, s.patient("patient-2"), "talker"), 0)
	turn.finish()
	harness.Eventually(t, "the heap is far below a copy of the stream for each reader", func() bool {
		return sseGauge(t, s.Node, "go_memstats_heap_alloc_bytes") < len(stalled)*(4<<20)
	})

	for _, reader := range stalled[2:] {
		reader.drop()
	}
	for _, reader := range stalled[:2] {
		for _, err := reader.read(); err == nil; {
			_, err = reader.read()
		}
		// The node may have given up on it by now.
		if n := len(reader.frames); n == 0 || reader.frames[n-1].Kind != contracts.FrameTurnCompleted {
			reader = reader.resumed(user, turn.id)
		}
		sseExpectSame(t, reader.all(), turn.frames)
	}
}
