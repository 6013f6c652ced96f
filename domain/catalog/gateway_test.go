package catalog_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/money"
)

func gatewayExample(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile("../../docs/reference/models.md")
	if err != nil {
		t.Fatal(err)
	}
	return regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(string(page))[1]
}

func anySecret(name string) (string, bool) { return name + "-0123456789abcdef", true }

func TestTheGatewaysExampleMeansWhatItSays(t *testing.T) {
	t.Parallel()
	c, err := catalog.Parse([]byte(gatewayExample(t)), anySecret)
	if err != nil || len(c.Warnings) > 0 {
		t.Fatal(err, c)
	}
	if again, err := catalog.Parse(c.Published, anySecret); err != nil || again.Digest != c.Digest {
		t.Fatalf("the published form gives %v", err)
	}
	agent, _ := c.Agent("mercy", "helper")
	workspace, _ := c.Workspace("mercy", "")
	route := workspace.Route(agent)
	if len(route) != 2 || route[0].String() != "main/small" || route[1].String() != "spare/small" {
		t.Fatalf("the route is %v", route)
	}
	if price, _ := route[0].Provider.Price("small"); price.Of(1_000_000, 1) != 800_002_000 {
		t.Errorf("the price is %+v", price)
	}
	if tenant := c.Tenant("mercy"); tenant.Month.Cost != 2000*money.Unit || tenant.Day.Tokens != 5_000_000 || tenant.UserRate.Burst != 20 {
		t.Errorf("the tenant is %+v", tenant)
	}
	if c.Tenant("grace").Day.Tokens == 0 {
		t.Error("a tenant with no entry has no budget")
	}
}

func TestAMistakeInALimitIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	for _, mistake := range [][3]string{
		{"  - name: mercy", "  - name: mercey", "no client belongs to"},
		{"currency: CNY", "currency: yuan", "three capital letters"},
		{"tokens: 5000000", "tokens: 5e6", "whole number"},
		{"tokens: 5000000", "tokens: 5,500,000", "unknown key"},
		{"tokens: 5000000", "tokens: 0", "must be from 1"},
		{"{tokens: 5000000}", "{}", "limits nothing"},
		{"cost: 2000", "cost: ¥2000", "is not an amount"},
		{"cost: 2000", "cost: -1", "must not be negative"},
		{"cost: 2000", "cost: 0", "must be above 0"},
		{"      large: {input: 4, output: 16}\n", "", "the tenant's budget limits cost"},
		{"      large: {", "      lrage: {", "one of the models"},
		{"models: [small]}\n", "models: []}\n", "is empty"},
		{"models: [small]}\n", "models: [tiny]}\n", "one of the models"},
		{"{name: spare}", "{name: main}", "listed twice"},
		{"disabled: true", "disabled: yes", "true or false"},
		{"name: pilot", "name: default", "already the name"},
		{"temperature: 0.2", "temperature: NaN", "from 0 to 2"},
		{"default: true, ", "", "provider: is required"},
		{"{provider: spare}", "{provider: other}", "has no provider"},
		{"kind: openai\n", "kind: openai\n    proxy: http://me:secret@proxy.example\n", "holds a user name"},
	} {
		_, err := catalog.Parse([]byte(strings.Replace(gatewayExample(t), mistake[0], mistake[1], 1)), anySecret)
		if err == nil || !strings.Contains(err.Error(), mistake[2]) {
			t.Errorf("%q gave %v", mistake[1], err)
		}
	}
}

func TestTheLargestCostBudgetsStillNeedEveryPrice(t *testing.T) {
	t.Parallel()
	unpriced := strings.NewReplacer(
		"{tokens: 5000000}", "{cost: 9000000000}", "cost: 2000", "cost: 9000000000", "      large: {input: 4, output: 16}\n", "",
	).Replace(gatewayExample(t))
	if _, err := catalog.Parse([]byte(unpriced), anySecret); err == nil || !strings.Contains(err.Error(), "budget limits cost") {
		t.Errorf("got %v", err)
	}
}
