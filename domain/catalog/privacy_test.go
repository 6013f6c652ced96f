package catalog_test

import (
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/domain/catalog"
)

func withPrivacy(privacy, input string) []byte {
	moderate := "tools:\n  - {name: moderate, tenant: mercy, risk: L0, input: {type: object, properties: " + input + "}, call: {http: {url: \"https://check.example\"}}}\n"
	return []byte(strings.Replace(sample, "\ntools:\n", "\n"+moderate, 1) + "tenants: [{name: mercy, privacy: " + privacy + "}]\n")
}

const takesText = "{text: {type: string}}"

func TestAPrivacyPolicyThatCannotWorkIsRefused(t *testing.T) {
	const agent = `}]
providers: [{name: p, tenant: mercy, kind: fastgpt, url: "https://app.example"}]
agents: [{name: a, tenant: mercy, provider: p, tools: [moderate]`
	for privacy, want := range map[string]string{
		`{phone: hide}`:                                  "mask",
		`{patterns: [{name: phone, match: a}]}`:          "already the name of a class",
		`{patterns: [{name: mrn, match: "(?=a)"}]}`:      "RE2",
		`{patterns: [{name: mrn, match: "a*"}]}`:         "empty text",
		`{contentCheck: {tool: book}}`:                   "may only read",
		`{contentCheck: {tool: find_slots}}`:             "must take text",
		`{contentCheck: {tool: moderate, checks: [in]}}`: "input",
		`{contentCheck: {tool: moderate}}` + agent:       "a model may not call",
	} {
		if _, err := catalog.Parse(withPrivacy(privacy, takesText), env); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", privacy, err, want)
		}
	}
}

func TestAContentCheckGetsADirectionOnlyIfItTakesOne(t *testing.T) {
	for input, want := range map[string]string{
		takesText: `{"text":"a"}`, "{text: {type: string}, direction: {type: string}}": `{"direction":"output","text":"a"}`,
	} {
		c, err := catalog.Parse(withPrivacy("{contentCheck: {tool: moderate, checks: [output]}}", input), env)
		if err != nil {
			t.Fatal(err)
		}
		if check := c.Tenant("mercy").ContentCheck; check.Input || !check.Output || string(check.Arguments("a", "output")) != want {
			t.Errorf("%s gives %+v and %s", input, check, check.Arguments("a", "output"))
		}
	}
}
