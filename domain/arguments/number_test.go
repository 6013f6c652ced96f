package arguments_test

import (
	"math/big"
	"testing"

	"github.com/countersign-engine/countersign/domain/arguments"
)

func FuzzNumbersMeanTheSameExactlyWhenTheyAreEqual(f *testing.F) {
	for _, pair := range [][2]string{
		{"1", "1.0"}, {"100", "1E+2"}, {"0.0120", "12e-3"}, {"-0", "0e9"}, {"1e400", "10e399"},
		{"1", "-1"}, {"10", "1"}, {"0.1", "0.01"}, {"9007199254740993", "9007199254740992"},
	} {
		f.Add(pair[0], pair[1])
	}
	f.Fuzz(func(t *testing.T, a, b string) {
		var (
			meanings [2]string
			exact    [2]big.Rat
		)
		for i, literal := range []string{a, b} {
			canonical, err := arguments.Canonical([]byte(`{"n":` + literal + `}`))
			if err != nil {
				return
			}
			if _, isNumber := exact[i].SetString(literal); !isNumber {
				return
			}
			if meanings[i], err = arguments.Meaning(canonical); err != nil || len(meanings[i]) > len(literal)+16 {
				t.Fatalf("%s means %q, %v", literal, meanings[i], err)
			}
		}
		if (meanings[0] == meanings[1]) != (exact[0].Cmp(&exact[1]) == 0) {
			t.Errorf("%s and %s mean %q", a, b, meanings)
		}
	})
}
