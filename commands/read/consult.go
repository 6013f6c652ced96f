package read

import (
	"context"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

// Consult runs an L0 tool that the catalog itself calls for, so the caller needs no grant for it.
func (s Service) Consult(ctx context.Context, caller access.Caller, authority identity.Authority, tool *catalog.Tool, args []byte) (contracts.CallResult, error) {
	request := toolcall.Request{Tool: tool, Catalog: authority.Catalog, Principal: caller.Principal, Arguments: args, Trace: caller.Trace}
	return s.run(ctx, caller, request, authority.CatalogVersion, "")
}
