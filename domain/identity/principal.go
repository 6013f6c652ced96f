// Package identity says who is acting, and holds the one rule for what they may do.
package identity

import (
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/event"
)

// Principal is who is acting. All of it comes from the credential, and none from a request's body.
type Principal struct {
	Tenant string
	Actor
	Person
	// SubjectRef is the keyed reference to the subject, or uuid.Nil for a service identity.
	SubjectRef uuid.UUID
	Scopes     []catalog.Scope
	// Attributes is a canonical JSON object, or nil. It is content: expressions may read it, and a model never.
	Attributes jsontext.Value
	// Visit is the stay that a user's token belongs to. It is uuid.Nil for any other principal.
	Visit uuid.UUID
	// Secret is the digest of what the credential rests on: its client's secrets, or its client's issuer.
	// It is nil when the engine acts on an authority that it recorded earlier.
	Secret *[32]byte
	// Issued is when a user's token was made.
	Issued time.Time
}

// Actor is the part of a principal that events keep in clear.
type Actor struct {
	Client       string    `json:"client,omitzero"`
	UserRef      uuid.UUID `json:"userRef,omitzero"`
	Device       string    `json:"deviceId,omitzero"`
	Organisation string    `json:"organisation,omitzero"`
	Workspace    string    `json:"workspace,omitzero"`
}

// Person is the part of a principal that events keep sealed. The user acts; the subject is whom it is about.
type Person struct {
	User    string `json:"user,omitzero"`
	Subject string `json:"subject,omitzero"`
}

// IsUser is false for a service identity: a client acting alone.
func (p *Principal) IsUser() bool { return p.UserRef != uuid.Nil }

// Owner is whom a command, or anything else that a principal makes, is confined to.
type Owner struct {
	Tenant, Client      string
	UserRef, SubjectRef uuid.UUID
}

// Owner returns what must match for something to be this principal's own.
func (p *Principal) Owner() Owner {
	return Owner{Tenant: p.Tenant, Client: p.Client, UserRef: p.UserRef, SubjectRef: p.SubjectRef}
}

// OwnerOf returns the owner of a stream that the actor began.
func OwnerOf(origin event.Origin, by Actor) Owner {
	return Owner{Tenant: origin.Tenant, Client: by.Client, UserRef: by.UserRef, SubjectRef: origin.Subject}
}

// Claims reports whether the credential carries the scope. Only Authorize says whether it still counts.
func (p *Principal) Claims(scope catalog.Scope) bool { return slices.Contains(p.Scopes, scope) }

// Inputs are what a tool's expressions read when the principal uses it. A read has no command.
func (p *Principal) Inputs(arguments jsontext.Value, command uuid.UUID) catalog.Inputs {
	in := catalog.Inputs{Arguments: arguments, Attributes: p.Attributes, User: p.User, Subject: p.Subject}
	if command != uuid.Nil {
		in.CommandID = command.String()
	}
	return in
}
