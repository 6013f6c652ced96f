package catalog_test

import (
	"strings"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/domain/catalog"
)

const oneClient = "clients: [{id: kiosk, tenant: mercy, secret: a-secret-of-some-length}]\n"

func TestATermIsInDaysHoursOrSeconds(t *testing.T) {
	for written, want := range map[string]time.Duration{
		"90d": 90 * 24 * time.Hour, "36500d": 36500 * 24 * time.Hour, "36h": 36 * time.Hour, "1s": time.Second,
		"6m": 0, "0d": 0, "-1d": 0, "1.5d": 0, "36501d": 0, "9999999999d": 0, "1y": 0, "90": 0, "999ms": 0,
	} {
		parsed, err := catalog.Parse([]byte(oneClient+"tenants: [{name: mercy, retention: '"+written+"'}]"), nil)
		if want == 0 && (err == nil || !strings.Contains(err.Error(), "is not a term")) || want > 0 && (err != nil || parsed.Retaining()[0].Retention != want) {
			t.Errorf("%s gave the error %v, want the term %v", written, err, want)
		}
	}
}

func TestAProviderHasOneKindOfKey(t *testing.T) {
	source := oneClient + `providers: [{name: main, tenant: mercy, kind: openai, url: "https://models.example/v1", models: [small], apiKey: "${KEY}", storedKey: main}]`
	_, err := catalog.Parse([]byte(source), func(string) (string, bool) { return "a-key", true })
	if err == nil || !strings.Contains(err.Error(), "cannot go with apiKey") {
		t.Errorf("got %v", err)
	}
}
