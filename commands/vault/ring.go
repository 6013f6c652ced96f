package vault

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/custody"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/eventstore"
)

const (
	// reloadEvery is how soon a node notices a new copy of the key ring.
	reloadEvery = 2 * time.Second
	askEvery    = 100 * time.Millisecond
)

// Watch keeps up with the key ring's file, and tells other nodes what it holds, until ctx ends.
func (s *Service) Watch(ctx context.Context) {
	missing, _ := s.inState(ctx, contracts.SecretMissing) // Readiness reports what fails here.
	for _, secret := range missing {
		s.logger.Warn("a provider cannot be called until its key is stored with countersign secret set", "tenant", secret.Tenant, "secret", secret.Name)
	}
	for failing := false; ctx.Err() == nil; pause(ctx, reloadEvery) {
		err := s.reload(ctx)
		if errors.Is(err, eventstore.ErrUnavailable) {
			continue
		}
		if err != nil && !failing {
			s.logger.Error("this node is not ready until it has the key ring again", "error", err)
		}
		failing = err != nil
	}
}

func pause(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}

func (s *Service) reload(ctx context.Context) error {
	host, _ := os.Hostname() // The name only words a refusal.
	return cmp.Or(s.store.ReloadRing(ctx), s.store.ReportRing(ctx, host))
}

func (s *Service) admit(ctx context.Context, caller access.Caller, operation string) error {
	if err := s.act(ctx, caller, operation, func(*journal.Unit, identity.Authority) error { return nil }); err != nil {
		return err
	}
	return eventstore.Unavailable(s.reload(ctx))
}

// Ring says which keys this node holds, what needs each, and who lacks it.
func (s *Service) Ring(ctx context.Context, caller access.Caller) (contracts.KeyRing, error) {
	if err := s.admit(ctx, caller, "read key ring"); err != nil {
		return contracts.KeyRing{}, err
	}
	return s.describeRing(ctx)
}

func (s *Service) describeRing(ctx context.Context) (view contracts.KeyRing, err error) {
	current, wraps, err := s.store.RingUse(ctx)
	if view.Current = uint32(current); err != nil {
		return view, err
	}
	for _, key := range s.store.RingKeys() {
		lacking, err := s.store.Lacking(ctx, key)
		if err != nil {
			return view, err
		}
		view.Keys = append(view.Keys, contracts.RingKey{KeyID: uint32(key), Wraps: wraps[key], MissingOn: lacking})
		delete(wraps, key)
	}
	for _, count := range wraps {
		view.Unreadable += count
	}
	return view, nil
}

// Rotate wraps everything under the newest key of the ring, once every running node holds that. Each step leaves
// all that the ring opened open, so a rotation that was cut short is only run again.
func (s *Service) Rotate(ctx context.Context, caller access.Caller, wait time.Duration) (none contracts.KeyRing, err error) {
	if err := s.admit(ctx, caller, "rotate key ring"); err != nil {
		return none, err
	}
	keys := s.store.RingKeys()
	newest := keys[len(keys)-1]
	if err := s.awaitShared(ctx, newest, wait); err != nil {
		return none, err
	}
	err = s.act(ctx, caller, "rotate key ring", func(u *journal.Unit, _ identity.Authority) error {
		u.Change(s.store.WrapWith(newest))
		u.Note(event.Origin{Trace: caller.Trace}, &custody.Rotated{Key: uint32(newest), By: caller.Actor})
		return nil
	})
	if err == nil {
		err = s.store.Rewrap(ctx)
	}
	if err != nil {
		return none, err
	}
	return s.describeRing(ctx)
}

func (s *Service) awaitShared(ctx context.Context, key eventstore.RingKey, wait time.Duration) error {
	for end := time.Now().Add(wait); ; pause(ctx, askEvery) {
		lacking, err := s.store.Lacking(ctx, key)
		if err != nil || len(lacking) == 0 {
			return err
		}
		if time.Now().After(end) {
			return contracts.NewProblem(contracts.CodeKeyRingNotShared,
				fmt.Sprintf("a node on %s lacks the key %d; copy the key ring to every node, and ask again", strings.Join(lacking, ", "), key))
		}
	}
}
