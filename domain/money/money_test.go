package money_test

import (
	"math/big"
	"testing"

	"pgregory.net/rapid"

	"github.com/countersign-engine/countersign/domain/money"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]money.Amount{"0": 0, "12.50": 12_500_000_000, ".5": 500_000_000, "-0.000000001": -1, "1.0000000000": money.Unit} {
		if got, err := money.Parse(text); got != want || err != nil {
			t.Errorf("%q gave %d, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "-", ".", "1.", "1e3", "1,000", "0.0000000001", "9999999999", "$1"} {
		if got, err := money.Parse(text); err == nil {
			t.Errorf("%q gave %d", text, got)
		}
	}
}

func TestAnAmountReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		amount := money.Amount(rapid.Int64().Draw(t, "amount"))
		if got, err := money.Parse(amount.String()); got != amount || err != nil {
			t.Fatalf("%s gave %d, %v", amount, got, err)
		}
	})
}

func TestCostIsExact(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		prices, counts := rapid.Int64Range(0, int64(money.MaxPrice)), rapid.Int64Range(0, 1<<30)
		in, out, read, written := prices.Draw(t, "in"), prices.Draw(t, "out"), counts.Draw(t, "read"), counts.Draw(t, "written")
		want := new(big.Int).Mul(big.NewInt(in), big.NewInt(read))
		want.Add(want, new(big.Int).Mul(big.NewInt(out), big.NewInt(written))).Add(want, big.NewInt(999_999)).Div(want, big.NewInt(1_000_000))
		if got := (money.Price{Input: money.Amount(in), Output: money.Amount(out)}).Of(int(read), int(written)); int64(got) != want.Int64() {
			t.Fatalf("got %d, want %s", got, want)
		}
	})
}
