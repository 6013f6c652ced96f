package vault

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/custody"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/eventstore"
)

// Set stores a key in the place of any with that name. Every node uses it from its next call.
func (s *Service) Set(ctx context.Context, caller access.Caller, name string, request contracts.SecretRequest) (view contracts.Secret, err error) {
	secret := custody.Secret{Tenant: cmp.Or(request.Tenant, caller.Tenant), Name: name}
	err = s.act(ctx, caller, "set secret", func(u *journal.Unit, authority identity.Authority) error {
		if err := checkSecret(authority.Catalog, secret, request.Value); err != nil {
			return err
		}
		stored, err := s.load(ctx, u)
		if err == nil {
			s.record(u, stored, caller, custody.TypeSecretSet, secret, s.store.Keep(s.idOf(secret), []byte(request.Value)))
			view = contracts.Secret{Tenant: secret.Tenant, Name: name, State: contracts.SecretSet, SetAt: u.Now}
		}
		return err
	})
	return view, err
}

func checkSecret(inForce *catalog.Catalog, secret custody.Secret, value string) error {
	switch {
	case !catalog.IsName(secret.Name):
		return contracts.InvalidArgument("name", "must be 1 to 64 ASCII letters, digits, _ and -")
	case !slices.ContainsFunc(inForce.Clients(), func(c *catalog.Client) bool { return c.Tenant == secret.Tenant }):
		return contracts.InvalidArgument("tenant", "has no client in the catalog in force")
	case value == "" || len(value) > contracts.MaxSecretBytes:
		return contracts.InvalidArgument("value", fmt.Sprintf("must have from 1 to %d bytes", contracts.MaxSecretBytes))
	case !catalog.FitsHeader(value):
		return contracts.InvalidArgument("value", "holds a line end, a control character or an outer space, which no header can carry")
	}
	return nil
}

// Delete destroys a stored key. A provider that names it cannot be called until it is set again.
func (s *Service) Delete(ctx context.Context, caller access.Caller, tenant, name string) error {
	secret := custody.Secret{Tenant: cmp.Or(tenant, caller.Tenant), Name: name}
	return s.act(ctx, caller, "delete secret", func(u *journal.Unit, _ identity.Authority) error {
		stored, err := s.load(ctx, u)
		if _, found := stored.State[secret]; err != nil || !found {
			return cmp.Or(err, identity.ErrNotYours)
		}
		s.record(u, stored, caller, custody.TypeSecretDeleted, secret, eventstore.Discard(s.idOf(secret)))
		return nil
	})
}

// List says which keys are stored or named by the catalog, and whether this node can open each.
func (s *Service) List(ctx context.Context, caller access.Caller) (list contracts.SecretList, err error) {
	err = s.act(ctx, caller, "list secrets", func(u *journal.Unit, authority identity.Authority) error {
		stored, err := s.load(ctx, u)
		if list.Items = nil; err != nil {
			return err
		}
		for _, secret := range sorted(slices.AppendSeq(named(authority.Catalog), maps.Keys(stored.State))) {
			state, err := s.stateOf(ctx, secret)
			if err != nil {
				return err
			}
			list.Items = append(list.Items, contracts.Secret{Tenant: secret.Tenant, Name: secret.Name, State: state, SetAt: stored.State[secret]})
		}
		return nil
	})
	return list, err
}

func (s *Service) load(ctx context.Context, u *journal.Unit) (journal.Entry[custody.Secrets], error) {
	return s.secrets.Load(ctx, u, s.store.DeriveID("secrets"))
}

// record leaves the event in no tenant, since its stream is the whole installation's.
func (s *Service) record(u *journal.Unit, stored journal.Entry[custody.Secrets], by access.Caller, eventType string, secret custody.Secret, change eventstore.Change) {
	u.Change(change)
	s.secrets.Append(u, stored, event.Origin{Trace: by.Trace}, &custody.SecretChanged{Type: eventType, Secret: secret, At: u.Now, By: by.Actor})
}

func named(inForce *catalog.Catalog) (secrets []custody.Secret) {
	for _, p := range inForce.Providers() {
		if p.StoredKey != "" {
			secrets = append(secrets, custody.Secret{Tenant: p.Tenant, Name: p.StoredKey})
		}
	}
	return sorted(secrets)
}

func sorted(secrets []custody.Secret) []custody.Secret {
	slices.SortFunc(secrets, func(a, b custody.Secret) int {
		return cmp.Or(cmp.Compare(a.Tenant, b.Tenant), cmp.Compare(a.Name, b.Name))
	})
	return slices.Compact(secrets)
}
