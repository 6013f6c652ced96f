package eventstore_test

import (
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/eventstore"
)

func FuzzParseCheckpoint(f *testing.F) {
	whole := eventstore.CheckpointPrefix + "0123456789ab:12:20300104t101500.250z:" + strings.Repeat("ab", 32) + ":" + strings.Repeat("cd", 64)
	for _, seed := range []string{whole, strings.ToUpper(whole), whole[:len(whole)-1], strings.Replace(whole, "0104t", "1304t", 1), ""} {
		f.Add(seed)
	}
	if c, err := eventstore.ParseCheckpoint(whole); err != nil || c.Position != 12 {
		f.Fatalf("got %+v, %v", c, err)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if c, err := eventstore.ParseCheckpoint(text); err == nil && c.String() != strings.ToLower(text) {
			t.Errorf("%q is read as %s", text, c)
		}
	})
}
