package catalog_test

import (
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/domain/catalog"
)

func TestAFaultyMCPToolIsRefusedWithItsCause(t *testing.T) {
	const url = `url: "https://his.example/mcp"`
	for want, entry := range map[string]string{
		"mcp.url: cannot hold a placeholder": `call: {mcp: {url: "https://his.example/{subject}", tool: a}}`,
		"mcp.url: must be an http":           `call: {mcp: {url: "stdio:server", tool: a}}`,
		"mcp.tool":                           `call: {mcp: {` + url + `, tool: " "}}`,
		"mcp.arguments":                      `call: {mcp: {` + url + `, tool: a, arguments: subject}}`,
		"the protocol's own":                 `call: {mcp: {` + url + `, tool: a, credential: pinned}}`,
		"cannot go with http":                `call: {http: {` + url + `}, mcp: {` + url + `, tool: a}}`,
		"which command it asks about":        `call: {http: {` + url + `}}, status: {mcp: {` + url + `, tool: a, arguments: '{"all": true}'}}`,
	} {
		source := `credentials: [{name: pinned, tenant: mercy, headers: {mcp-session-id: "${KEY}"}}]` + "\ntools: [{name: book, tenant: mercy, risk: L2, " + entry + "}]"
		_, err := catalog.Parse([]byte(source), func(string) (string, bool) { return "a-long-secret", true })
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
