package privacy_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/domain/privacy"
)

// FuzzMask would pass if nothing were ever masked.
func FuzzNoTextAroundAnAddressOrNumberUncoversIt(f *testing.F) {
	for _, seed := range []string{"", "Write to", "电话：", `{"a":"`, "[EMAIL]", "password is", "\xff", "order 12", "@"} {
		f.Add(seed, seed, uint32(len(seed)*7654321))
	}
	f.Fuzz(func(t *testing.T, before, after string, n uint32) {
		for _, private := range []string{fmt.Sprintf("ann%d@clinic.example", n), fmt.Sprintf("138%08d", n%1e8)} {
			if strings.Contains(before+after, private) {
				continue
			}
			text := before + " and my contact: " + private + " and so on " + after
			quoted, _ := json.Marshal(map[string]string{"note": text})
			for _, form := range []string{text, string(quoted)} {
				if masked, _ := (privacy.Policy{}).Mask(form); strings.Contains(masked, private) {
					t.Errorf("%q became %q", form, masked)
				}
			}
		}
	})
}
