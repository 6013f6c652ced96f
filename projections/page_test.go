package projections

import (
	"errors"
	"testing"
	"time"
)

func FuzzListCursor(f *testing.F) {
	for _, seed := range []string{"", "0-0", "1893456000000000-7", "1-2-3", "-1-2", "01-2", "+1-2", "1-2 ", "1_0-2", "9223372036854775807-1", "1-9223372036854775808", "１-2"} {
		f.Add(seed, uint64(len(seed))<<50, uint32(len(seed)))
	}
	f.Fuzz(func(t *testing.T, cursor string, micros uint64, position uint32) {
		given := Mark{At: time.UnixMicro(int64(micros % uint64(endOfTime.UnixMicro()))), Position: int64(position)}
		if got, err := parseMark(given.Cursor()); err != nil || got != given {
			t.Errorf("%v came back as %v, %v", given, got, err)
		}
		got, err := parseMark(cursor)
		if errors.Is(err, ErrCursor) {
			return
		}
		if err != nil || got.Cursor() != cursor || got.At.Unix() < 0 || got.At.After(endOfTime) {
			t.Errorf("%q reads as %v, %v", cursor, got, err)
		}
	})
}
