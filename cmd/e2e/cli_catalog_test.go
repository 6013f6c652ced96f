package e2e

import (
	"regexp"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
)

func TestCLI_CatalogCheckAndPublishAgree(t *testing.T) {
	t.Parallel()
	s := newSite(t, usualCatalog)
	edited := strings.Replace(usualCatalog, "Book a slot", "预约 a slot", 1)
	checked := cliSucceeds(t, s.config.Env, "catalog", "check", harness.File(t, edited))
	cliExpectText(t, checked, "is valid (clients: 5, tools: 4, digest: ")
	digest := regexp.MustCompile(`digest: \w+`).FindString(checked)

	// Only the server has the catalog's variable, and a Windows editor's copy is the same version.
	for _, text := range []string{edited, "\uFEFF" + strings.ReplaceAll(edited, "\n", "\r\n")} {
		cliExpectText(t, cliSucceeds(t, nil, cliAt(s.Node, adminSecret, "catalog", "publish", harness.File(t, text))...), "as version 2", digest)
	}
	cliExpectText(t, prepare(t, s.patient("patient-1"), "book", `{"slotId":"s-1"}`).Summary, "预约 a slot")

	both := func(path string) []*harness.Process {
		return []*harness.Process{
			harness.Launch(t, s.config.Env, "catalog", "check", path),
			harness.Launch(t, nil, cliAt(s.Node, adminSecret, "catalog", "publish", path)...),
		}
	}
	for want, text := range map[string]string{
		"line 12: tools[0].risk":            strings.Replace(usualCatalog, "L0", "L3", 1),
		"line 14: tools[0].call.http.url":   strings.Replace(usualCatalog, "DOWNSTREAM", "NEVER_SET", 1),
		"line 1: the catalog is empty":      "",
		"line 1: the text is not valid UTF": "# caf\xe9" + usualCatalog,
		"line 1: the catalog is over 1 MiB": usualCatalog + strings.Repeat("#\n", 1<<19),
	} {
		path := harness.File(t, text)
		for _, p := range both(path) {
			cliFails(t, p, 1, path+": "+want)
		}
	}
	for _, p := range both(harness.File(t, strings.Replace(usualCatalog, kioskSecret, "short", 1))) {
		if p.Wait() != 0 {
			t.Error("a warning was taken for an error")
		}
		cliExpectText(t, p.Stderr.String(), "warning: ", "line 4: clients[0].secret")
	}
	cliFails(t, harness.Launch(t, nil, cliAt(s.Node, operatorSecret, "catalog", "publish", harness.File(t, edited))...), 1, "scope admin")
}
