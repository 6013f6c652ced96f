package contracts

import "time"

// MaxSecretBytes bounds a stored key.
const MaxSecretBytes = 8192

// SecretRequest stores a provider's key.
type SecretRequest struct {
	Value  string `json:"value" maxLength:"8192"`
	Tenant string `json:"tenant,omitempty" doc:"The caller's own by default."`
}

// SecretState says whether a stored key can be used.
type SecretState string

// The states of a stored key.
const (
	SecretSet        SecretState = "SET"
	SecretMissing    SecretState = "MISSING"
	SecretUnreadable SecretState = "UNREADABLE"
)

// Secret describes a stored key. No answer ever holds its value.
type Secret struct {
	Tenant string      `json:"tenant"`
	Name   string      `json:"name"`
	State  SecretState `json:"state" enum:"SET,MISSING,UNREADABLE"`
	SetAt  time.Time   `json:"setAt,omitzero"`
}

// SecretList is every key that is stored, or that the catalog names, in all tenants.
type SecretList struct {
	Items []Secret `json:"items"`
}

// RingKey is one key of the key ring.
type RingKey struct {
	KeyID     uint32   `json:"keyId"`
	Wraps     int64    `json:"wraps" doc:"How many keys in the database need it."`
	MissingOn []string `json:"missingOn,omitempty" doc:"The hosts whose running nodes lack it."`
}

// KeyRing is the key ring as the answering node has it, and what the database needs of it.
type KeyRing struct {
	Current    uint32    `json:"current" doc:"The key that wraps whatever is new."`
	Keys       []RingKey `json:"keys" doc:"Oldest first."`
	Unreadable int64     `json:"unreadable,omitempty" doc:"How many keys in the database are under none of these."`
}

// ErasureRequest names whom to erase.
type ErasureRequest struct {
	Subject    string `json:"subject,omitempty" maxLength:"256"`
	SubjectRef string `json:"subjectRef,omitempty" format:"uuid" doc:"In place of subject: the reference from an earlier erasure, to apply it again after a restore."`
}

// Erasure says that a subject's key has been destroyed.
type Erasure struct {
	SubjectRef string    `json:"subjectRef" format:"uuid"`
	ErasedAt   time.Time `json:"erasedAt"`
	TraceID    string    `json:"traceId"`
}

// LegalHoldRequest keeps content from erasure and retention.
type LegalHoldRequest struct {
	Subject     string `json:"subject,omitempty" maxLength:"256"`
	WholeTenant bool   `json:"wholeTenant,omitempty" doc:"In place of subject: everybody in the tenant."`
	Reason      string `json:"reason" maxLength:"8192"`
}

// LegalHold is in force until it is deleted.
type LegalHold struct {
	HoldID string `json:"holdId" format:"uuid"`
	LegalHoldRequest
	PlacedAt time.Time `json:"placedAt"`
}

// LegalHoldList is every legal hold in force in the tenant.
type LegalHoldList struct {
	Items []LegalHold `json:"items"`
}
