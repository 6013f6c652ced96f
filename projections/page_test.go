package projections

import (
	"errors"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/countersign-engine/countersign/contracts"
)

func markOf(cursor string) (Mark, error) {
	args := pgx.NamedArgs{}
	if _, err := pageArguments(args, contracts.Page{Cursor: cursor}, time.Time{}); err != nil {
		return Mark{}, err
	}
	return Mark{At: args["at"].(time.Time), Position: args["position"].(int64)}, nil
}

func FuzzListCursor(f *testing.F) {
	for _, seed := range []string{"", "0-0", "1893456000000000-7", "1-2-3", "-1-2", "01-2", "+1-2", "1-2 ", "1_0-2", "9223372036854775807-1", "1-9223372036854775808", "１-2"} {
		f.Add(seed, uint64(len(seed))<<50, uint32(len(seed)))
	}
	f.Fuzz(func(t *testing.T, cursor string, micros uint64, position uint32) {
		given := Mark{At: time.UnixMicro(int64(micros % uint64(endOfTime.UnixMicro()))), Position: int64(position)}
		if got, err := markOf(given.Cursor()); err != nil || got != given {
			t.Errorf("%v came back as %v, %v", given, got, err)
		}
		got, err := markOf(cursor)
		if errors.Is(err, ErrCursor) {
			return
		}
		if err != nil || cursor != "" && got.Cursor() != cursor || got.At.Unix() < 0 || got.At.After(endOfTime) {
			t.Errorf("%q reads as %v, %v", cursor, got, err)
		}
	})
}
