//go:build external

package e2e

import (
	"encoding/json"
	"testing"

	"github.com/countersign-engine/countersign/cmd/internal/harness"
	"github.com/countersign-engine/countersign/contracts"
)

func TestExternalSYS09_OpensslAndCurlSignARequestAsTheManualSays(t *testing.T) {
	t.Parallel()
	s := sysSite(t, sysSigningCatalog(t), sysSigningEnv...)
	output := runPage(t, "reference/api.md", "COUNTERSIGN_URL="+s.URL, "APP_SIGNING_SECRET="+sysSigningKey)
	var token contracts.Token
	harness.Check(t, json.Unmarshal([]byte(output), &token))
	sysDone(t, s.As(token.Token), "book", sysBooking("s-1"))
}
