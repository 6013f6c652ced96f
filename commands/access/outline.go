package access

import (
	"context"

	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/identity"
)

// Outline shows an operator or an admin the agents and tools of their own tenant.
func (g *Gate) Outline(ctx context.Context, caller Caller) (outline contracts.CatalogOutline, err error) {
	attempt := Attempt{Caller: caller, Operation: "outline catalog", Need: ToOperate}
	if caller.Claims(catalog.ScopeAdmin) {
		attempt.Need = toPublish
	}
	var inForce *catalog.Catalog
	err = g.Act(ctx, &attempt, func(_ *journal.Unit, authority identity.Authority) error {
		inForce, outline.Version = authority.Catalog, authority.CatalogVersion
		return nil
	})
	if err != nil {
		return outline, err
	}
	agents, tools, err := inForce.Written(caller.Tenant, g.env)
	for _, agent := range agents {
		outline.Agents = append(outline.Agents, agentOutline(agent))
	}
	for _, tool := range tools {
		outline.Tools = append(outline.Tools, toolOutline(tool))
	}
	return outline, err
}

func agentOutline(a catalog.AgentEntry) contracts.AgentOutline {
	outline := contracts.AgentOutline{Name: a.Name, Provider: a.Provider, Model: a.Model, Instructions: a.Instructions, Skills: a.Skills, Tools: a.Tools}
	for _, t := range a.Tasks {
		task := contracts.TaskOutline{Name: t.Name, Search: t.Search, Prepare: t.Prepare.Tool}
		if t.Hold != nil {
			task.Hold = t.Hold.Tool
		}
		if t.Presentation != nil {
			task.View, task.Renderer = t.Presentation.View, t.Presentation.Tool
		}
		outline.Tasks = append(outline.Tasks, task)
	}
	return outline
}

// toolOutline leaves out the calls, since a URL or a header may have a secret written into it.
func toolOutline(t catalog.WrittenTool) contracts.ToolOutline {
	outline := contracts.ToolOutline{
		Name: t.Entry.Name, Description: t.Entry.Description, Input: t.Entry.Input,
		Risk: string(t.Tool.Risk), Binding: string(t.Tool.Source.Type), HasCheck: t.Tool.Check != nil, HasStatus: t.Tool.Status != nil,
	}
	if t.Entry.Undo != nil {
		outline.Undo = t.Entry.Undo.Tool
	}
	return outline
}
