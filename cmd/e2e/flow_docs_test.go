//go:build external

package e2e

import (
	"net/http"
	"os"
	"testing"

	"github.com/countersign-engine/countersign/adapters/flow/flowtest"
	"github.com/countersign-engine/countersign/cmd/internal/harness"
)

func TestExternalFlowsPageApprovesAnExpenseClaim(t *testing.T) {
	t.Parallel()
	s, engine := planSite(t, usualCatalog), flowtest.New(t)
	engine.Deploy("expenseApproval", "", "Manager")
	s.downstream.On("/expenses", harness.Answer(http.StatusOK, docBlock(t, "workflows.md", "json")))
	s.config.Env = append(s.config.Env, "FLOWABLE_URL="+engine.URL, "FLOWABLE_PASSWORD="+flowtest.Password, "ERP_URL="+s.downstream.URL,
		"PORTAL_SECRET="+kioskSecret, "ADMIN_SECRET="+adminSecret)
	s.Node = s.config.Start(t)

	output := runPage(t, "workflows.md", append(s.config.Env, "COUNTERSIGN_URL="+s.URL, "COUNTERSIGN_TOKEN="+adminSecret)...)
	for _, block := range shownBlock.FindAllStringSubmatch(string(harness.Must(os.ReadFile("../../docs/workflows.md"))(t)), -1) {
		expectMentions(t, output, block[1])
	}
	expectMentions(t, output, "command.comment_erased")
	expectSilentOn(t, output, "warning")
	if found := engine.Processes("expense:E-17"); len(found) != 1 || !found[0].Ended || len(found[0].Comments) != 1 {
		t.Errorf("the engine has %+v", found)
	}
}
