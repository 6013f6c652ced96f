package money_test

import (
	"math"
	"math/big"
	"regexp"
	"testing"

	"github.com/countersign-engine/countersign/domain/money"
)

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"", "-", ".", "-.5", "12.50", "1.", "0.0000000010", "0.0000000001", "1e3", "1,5", "+1", "1\n", "9223372036.854775807", "9223372036.854775808"} {
		f.Add(seed, int64(len(seed))*1e8)
	}
	f.Add("0", int64(math.MinInt64))
	plain := regexp.MustCompile(`^-?(\d+|\d*\.\d+)$`)
	f.Fuzz(func(t *testing.T, text string, billionths int64) {
		if got, err := money.Parse(money.Amount(billionths).String()); err != nil || int64(got) != billionths {
			t.Errorf("%d came back as %d, %v", billionths, got, err)
		}
		var want *big.Rat
		if plain.MatchString(text) {
			want, _ = new(big.Rat).SetString(text)
			want.Mul(want, big.NewRat(int64(money.Unit), 1))
		}
		fits := want != nil && want.IsInt() && want.Num().IsInt64()
		if got, err := money.Parse(text); fits != (err == nil) || fits && int64(got) != want.Num().Int64() {
			t.Errorf("%q reads as %d, %v; want %v", text, got, err, want)
		}
	})
}
