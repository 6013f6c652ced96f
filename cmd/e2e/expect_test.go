package e2e

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func expectMentions[Text ~string | ~[]byte](t testing.TB, text Text, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(string(text), word) {
			t.Errorf("%q is missing from %s", word, text)
		}
	}
}

func expectSilentOn[Text ~string | ~[]byte](t testing.TB, text Text, words ...string) {
	t.Helper()
	for _, word := range words {
		if strings.Contains(string(text), word) {
			t.Errorf("%q appears in %s", word, text)
		}
	}
}

func expectSame[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func asText(t testing.TB, value any) string {
	t.Helper()
	return string(harness.Must(json.Marshal(value))(t))
}

// errorOf drops a call's value.
func errorOf[T any](_ T, err error) error { return err }

func hasCode(err error, code contracts.Code) bool { return contracts.CodeOf(err) == code }
