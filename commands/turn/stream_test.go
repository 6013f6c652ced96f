package turn

import (
	"math/big"
	"net/http"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/commands/problem"
)

func FuzzStreamCursor(f *testing.F) {
	for _, seed := range []string{"", "0", "7", "8", "007", "-1", "+1", " 1", "1.0", "0x1", "1_0", "٣", "4294967297", "18446744073709551617"} {
		f.Add(seed, uint16(7))
	}
	f.Fuzz(func(t *testing.T, cursor string, frames uint16) {
		got, err := parseCursor(cursor, entry{Version: int(frames)})
		want, _ := new(big.Int).SetString("0"+cursor, 10)
		if strings.Trim(cursor, "0123456789") != "" || want == nil || want.Cmp(big.NewInt(int64(frames))) > 0 {
			if err == nil || problem.Of(err).Status >= http.StatusInternalServerError {
				t.Errorf("%q of %d frames reads as %d, %v", cursor, frames, got, err)
			}
		} else if err != nil || int64(got) != want.Int64() {
			t.Errorf("%q of %d frames reads as %d, %v", cursor, frames, got, err)
		}
	})
}
