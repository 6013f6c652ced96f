package read

import (
	"context"
	"encoding/json"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/identity"
)

// Tools lists the tools that the caller may use, writes included.
func (s Service) Tools(ctx context.Context, caller access.Caller) (list contracts.ToolList, err error) {
	attempt := access.Attempt{Caller: caller, Operation: "list tools", Need: ToUseTools(caller)}
	err = s.Gate.Act(ctx, &attempt, func(_ *journal.Unit, authority identity.Authority) error {
		client, _ := authority.Catalog.Client(caller.Tenant, caller.Client)
		list.Items = nil
		for _, name := range client.Tools {
			if tool, err := authority.Tool(caller.Principal, name); err == nil {
				list.Items = append(list.Items, contracts.Tool{
					Name: name, Risk: string(tool.Risk), Description: tool.Description, Input: json.RawMessage(tool.Input.JSON()),
				})
			}
		}
		return nil
	})
	return list, err
}
