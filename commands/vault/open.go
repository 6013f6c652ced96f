package vault

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"golang.org/x/time/rate"

	"github.com/countersign-engine/countersign/commands/journal"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/custody"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/model"
	"github.com/countersign-engine/countersign/eventstore"
)

// alarmEvery bounds how often a node logs and records that one key does not open.
const alarmEvery = time.Minute

// Key returns the key with which to call a provider now. If that is stored and cannot be had, so must the call fail.
func (s *Service) Key(ctx context.Context, p *catalog.Provider) (string, error) {
	if p.StoredKey == "" {
		return p.APIKey, nil
	}
	value, err := s.open(ctx, custody.Secret{Tenant: p.Tenant, Name: p.StoredKey})
	if errors.Is(err, eventstore.ErrNoValue) || errors.Is(err, eventstore.ErrDamaged) {
		return "", &model.Error{Code: model.KeyUnavailable}
	}
	return string(value), err
}

func (s *Service) open(ctx context.Context, secret custody.Secret) ([]byte, error) {
	value, err := s.store.Value(ctx, s.idOf(secret))
	if errors.Is(err, eventstore.ErrDamaged) {
		alarm, _ := s.alarms.LoadOrStore(secret, &rate.Sometimes{Interval: alarmEvery})
		alarm.(*rate.Sometimes).Do(func() { s.raiseAlarm(ctx, secret) })
	}
	return value, err
}

func (s *Service) raiseAlarm(ctx context.Context, secret custody.Secret) {
	origin := event.Origin{Tenant: secret.Tenant, Trace: uuid.Must(uuid.NewV7())}
	err := s.journal.Do(context.WithoutCancel(ctx), func(u *journal.Unit) error {
		u.Note(origin, &custody.SecretUnreadable{Secret: secret})
		return nil
	})
	s.logger.Error("a stored key does not open, so its provider is not called; set it again, or check the key ring",
		"tenant", secret.Tenant, "secret", secret.Name, "traceId", event.TraceText(origin.Trace), "recorded", err == nil)
}

func (s *Service) stateOf(ctx context.Context, secret custody.Secret) (contracts.SecretState, error) {
	switch _, err := s.open(ctx, secret); {
	case errors.Is(err, eventstore.ErrNoValue):
		return contracts.SecretMissing, nil
	case errors.Is(err, eventstore.ErrDamaged):
		return contracts.SecretUnreadable, nil
	default:
		return contracts.SecretSet, err
	}
}

// inState lists the keys that the catalog names, and that are in a state.
func (s *Service) inState(ctx context.Context, wanted contracts.SecretState) (found []custody.Secret, err error) {
	inForce, err := s.gate.InForce(ctx)
	if err != nil {
		return nil, err
	}
	for _, secret := range named(inForce) {
		if state, err := s.stateOf(ctx, secret); err != nil {
			return nil, err
		} else if state == wanted {
			found = append(found, secret)
		}
	}
	return found, nil
}

// Count counts the keys that the catalog names, and that are in a state.
func (s *Service) Count(ctx context.Context, state contracts.SecretState) (int64, error) {
	found, err := s.inState(ctx, state)
	return int64(len(found)), err
}

// Ready reports whether this node has the key ring, can use the catalog in force, and can open the stored keys that
// it names. One that has not been set does not count, or an admin behind a load balancer could never set it.
func (s *Service) Ready(ctx context.Context) error {
	if err := s.store.ReloadRing(ctx); err != nil {
		return err
	}
	unreadable, err := s.inState(ctx, contracts.SecretUnreadable)
	if len(unreadable) > 0 {
		err = cmp.Or(err, fmt.Errorf("the key %s of the tenant %s: %w", unreadable[0].Name, unreadable[0].Tenant, eventstore.ErrDamaged))
	}
	return err
}
