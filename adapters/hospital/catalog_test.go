package hospital_test

import (
	"testing"

	"github.com/countersign-engine/countersign/adapters/hospital"
	"github.com/countersign-engine/countersign/domain/catalog"
)

func TestCatalogParses(t *testing.T) {
	env := map[string]string{
		"DEMO_CLIENT_SECRET": "a-secret-that-is-only-for-this-test",
		"DEMO_HOSPITAL_URL":  "http://127.0.0.1:9000",
	}
	parsed, err := catalog.Parse(hospital.Catalog, func(name string) (string, bool) {
		value, ok := env[name]
		return value, ok
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"find_slots", "describe_doctor", "hold_slot", "release_hold", "book"} {
		if _, ok := parsed.Tool("mercy", name); !ok {
			t.Errorf("%s is missing", name)
		}
	}
}
