package gateway

import (
	"testing"
	"time"
)

func TestGATE10_TheCacheOfClientsIsBounded(t *testing.T) {
	kept := newLines()
	for i := range 10 * maxLines {
		kept.Obtain([32]byte{byte(i), byte(i >> 8)}, func() *line { return new(line) })
	}
	// Entries are dropped in the background.
	for giveUp := time.Now().Add(time.Minute); kept.Len() > maxLines; time.Sleep(10 * time.Millisecond) {
		if kept.GetIfPresent([32]byte{}); time.Now().After(giveUp) {
			t.Fatalf("it keeps %d clients", kept.Len())
		}
	}
}
