package gateway

import (
	"context"

	"github.com/sony/gobreaker/v2"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/identity"
)

// Health says how each of the tenant's models has answered this node. It calls no provider.
func (g *Gateway) Health(ctx context.Context, caller access.Caller) (list contracts.ProviderList, err error) {
	var inForce *catalog.Catalog
	act := access.Attempt{Caller: caller, Operation: "list providers", Need: identity.Need{Scope: catalog.ScopeOperate}}
	err = g.Gate.Act(ctx, &act, func(_ *journal.Unit, authority identity.Authority) error {
		inForce = authority.Catalog
		return nil
	})
	if err != nil {
		return list, err
	}
	list.Items = []contracts.ProviderHealth{}
	for _, target := range inForce.Targets(caller.Tenant) {
		list.Items = append(list.Items, g.healthOf(ctx, target, &inForce.Egress))
	}
	return list, nil
}

func (g *Gateway) healthOf(ctx context.Context, target catalog.Target, egress *catalog.Egress) contracts.ProviderHealth {
	health := contracts.ProviderHealth{Provider: target.Provider.Name, Model: target.Model, Region: target.Provider.Region, Circuit: gobreaker.StateClosed.String()}
	key, err := g.Key(ctx, target.Provider)
	if err != nil {
		code, _ := codeOf(ctx, err)
		health.LastCode = string(code)
		return health
	}
	if line, used := g.lines.GetIfPresent(g.lineDigest(target, egress, key)); used {
		health.Circuit, health.Failures = line.circuit.State().String(), int(line.circuit.Counts().ConsecutiveFailures)
		if latest := line.latest.Load(); latest != nil {
			health.LastCalledAt, health.LastCode = latest.at, string(latest.code)
		}
	}
	return health
}
