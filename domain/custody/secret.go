package custody

import (
	"maps"
	"time"

	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
)

// The types of the events about stored keys.
const (
	TypeSecretSet     = "secret.set"
	TypeSecretDeleted = "secret.deleted"
)

// SecretEvents decodes the installation's stream of stored keys.
var SecretEvents = event.NewCodec(&SecretChanged{Type: TypeSecretSet}, &SecretChanged{Type: TypeSecretDeleted})

// Secret names a stored key.
type Secret struct {
	Tenant string `json:"tenant"`
	Name   string `json:"name"`
}

// SecretChanged records that a stored key was set or deleted. The value is never in the log.
type SecretChanged struct {
	Type   string         `json:"-"`
	Secret Secret         `json:"secret"`
	At     time.Time      `json:"at"`
	By     identity.Actor `json:"by"`
}

// Name implements event.Event.
func (e *SecretChanged) Name() event.Name { return event.Name{Type: e.Type, Schema: 1} }

// Secrets says when each stored key was set. A value is never changed once it is made.
type Secrets map[Secret]time.Time

// Evolve returns the stored keys after the events.
func (s Secrets) Evolve(events ...event.Event) Secrets {
	after := make(Secrets, len(s)+1)
	maps.Copy(after, s)
	for _, e := range events {
		changed := e.(*SecretChanged)
		if after[changed.Secret] = changed.At; changed.Type == TypeSecretDeleted {
			delete(after, changed.Secret)
		}
	}
	return after
}

// SecretUnreadable is the alarm that a node could not open a stored key.
type SecretUnreadable struct {
	Secret Secret `json:"secret"`
}

// Name implements event.Event.
func (*SecretUnreadable) Name() event.Name {
	return event.Name{Type: "security.secret_unreadable", Schema: 1}
}

// Rotated records that another key of the key ring wraps from now on.
type Rotated struct {
	Key uint32         `json:"keyId"`
	By  identity.Actor `json:"by"`
}

// Name implements event.Event.
func (*Rotated) Name() event.Name { return event.Name{Type: "keyring.rotated", Schema: 1} }
