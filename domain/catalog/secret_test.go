package catalog_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/domain/catalog"
)

func withSecret(written string) string { return edit("${KIOSK_SECRET}", written) }

func TestASecretWorksButIsNeverPublished(t *testing.T) {
	const secret = "PRIVATE-kiosk-secret"
	digest := fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(secret)))
	for written, published := range map[string]string{
		"${KIOSK_SECRET}": "${KIOSK_SECRET}", secret: digest, digest: digest, strings.ToUpper(digest): digest,
	} {
		first := parse(t, withSecret(written))
		if text := string(first.Published); strings.Contains(text, "PRIVATE") || !strings.Contains(text, `"secret":"`+published+`"`) {
			t.Errorf("%s is published as %s", written, text)
		}
		for _, c := range []*catalog.Catalog{first, parse(t, string(first.Published))} {
			if client, ok := c.ClientBySecret(secret); !ok || client.ID != "kiosk" {
				t.Errorf("%s: the secret finds %v", written, client)
			}
			for _, wrong := range []string{"", published, strings.ToUpper(digest), strings.ToLower(secret)} {
				if _, ok := c.ClientBySecret(wrong); ok {
					t.Errorf("%s: %q passes for the secret", written, wrong)
				}
			}
		}
	}
}

func TestAURLHasItsVariablesOnlyInMemory(t *testing.T) {
	c := parse(t, sample)
	if got := tool(t, c, "find_slots").Call.HTTP.URL; got != "https://his.example/slots?key=PRIVATE-key" || !strings.Contains(string(c.Published), "key=${HIS_KEY}") {
		t.Errorf("the URL is %s, and the catalog %s", got, c.Published)
	}
}

func TestAShortSecretGetsAWarning(t *testing.T) {
	got := parse(t, withSecret("PRIVATE")).Warnings
	if len(got) != 1 || !strings.HasPrefix(got[0], "line 4: clients[0].secret: is under 16") || strings.Contains(got[0], "PRIVATE") {
		t.Errorf("warnings = %q", got)
	}
}

func TestAFaultySecretIsRefusedWithoutBeingQuoted(t *testing.T) {
	const at = "line 4: clients[0].secret:"
	checkRefusals(t, map[string]refusal{
		"unset":             {withSecret("${OTHER}"), at, "OTHER is not set"},
		"empty":             {withSecret("${EMPTY}"), at, "is empty"},
		"with a line end":   {withSecret("${WITH_NEWLINE}"), at, "line end"},
		"partly a variable": {withSecret("PRIVATE${PRIVATE}"), at, "mixes ${"},
		"with no braces":    {withSecret("$PRIVATE_SECRET_OF_THE_KIOSK"), at, "write ${NAME}"},
		"as on Windows":     {withSecret(`"%PRIVATE%"`), at, "write ${NAME}"},
		"short digest":      {withSecret("sha256:PRIVATE"), at, "64 hex digits"},
		"like an alias":     {withSecret("*PRIVATE"), "line 4:", "alias"},
		"like a tag":        {withSecret("!PRIVATE x"), "line 4:", "tags"},
		"like a block":      {withSecret("|PRIVATE"), "line 4:", "invalid YAML"},
		"unclosed quote":    {withSecret("'PRIVATE"), "line ", "invalid YAML"},
		"with a comma":      {"clients: [{secret: a,PRIVATE}]", "line 1: clients[0]:", "unknown key"},
		"with no space":     {"clients: [{id: a, secret=PRIVATE}]", "line 1: clients[0]:", "unknown key"},
	})
}
