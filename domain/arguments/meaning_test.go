package arguments_test

import (
	"testing"

	"github.com/countersign-engine/countersign/domain/arguments"
)

func TestMeaningIgnoresOnlyHowANumberIsSpelt(t *testing.T) {
	// The values in one row mean the same, and those in different rows do not.
	rows := [][]string{
		{`1`, `1.0`, `10e-1`}, {`-1`}, {`0`, `-0`, `0.0e5`}, {`"1"`}, {`"1.0"`}, {`9007199254740992`}, {`9007199254740993`},
		{`null`}, {`"null"`}, {`true`}, {`"true"`}, {`""`}, {`[]`}, {`{}`}, {`[null]`},
		{`[1,2]`, `[1.0,2e0]`}, {`[2,1]`}, {`[12]`}, {`[[1],2]`}, {`[[1,2]]`}, {`["a","b"]`}, {`["a\";\"b"]`},
		{`{"a":1,"b":2}`, `{"b":2.0,"a":1}`}, {`{"a":{"b":2}}`}, {`{"a":{},"b":2}`}, {`{"A":1,"b":2}`},
	}
	rowOf := map[string]int{}
	for i, row := range rows {
		for j, value := range row {
			canonical, err := arguments.Canonical([]byte(`{"v":` + value + `}`))
			if err != nil {
				t.Fatal(err)
			}
			meant, err := arguments.Meaning(canonical)
			if first, seen := rowOf[meant]; err != nil || seen != (j > 0) || seen && first != i {
				t.Errorf("%s means %q, %v", value, meant, err)
			}
			rowOf[meant] = i
		}
	}
}
