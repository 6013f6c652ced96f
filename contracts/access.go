package contracts

import (
	"encoding/json"
	"time"
)

// TokenRequest asks for a user's token.
type TokenRequest struct {
	User         string          `json:"user" maxLength:"256" doc:"Who acts."`
	Subject      string          `json:"subject,omitempty" maxLength:"256" doc:"Whom it is about. The user by default."`
	DeviceID     string          `json:"deviceId,omitempty" maxLength:"256"`
	Organisation string          `json:"organisation,omitempty" maxLength:"256"`
	Workspace    string          `json:"workspace,omitempty" maxLength:"256"`
	Attributes   json.RawMessage `json:"attributes,omitempty" doc:"An object of up to 4 KiB, such as a name and a record number. It is sealed, and reaches only the catalog's expressions."`
	Scopes       []string        `json:"scopes,omitzero" doc:"At most the client's. By default turns and commands, where the client has them."`
	TTLSeconds   int             `json:"ttlSeconds,omitempty" minimum:"0" maximum:"86400" doc:"900 if it is 0 or left out."`
}

// Token is a user's credential.
type Token struct {
	Token     string    `json:"token"`
	ExpiresAt time.Time `json:"expiresAt"`
}

// RevocationRequest names a user or a client, and optionally one tool.
type RevocationRequest struct {
	User   string `json:"user,omitempty" maxLength:"256"`
	Client string `json:"client,omitempty"`
	Tool   string `json:"tool,omitempty" doc:"Without it, all access is revoked."`
}

// Revocation is in force until it is deleted.
type Revocation struct {
	RevocationID string `json:"revocationId" format:"uuid"`
	RevocationRequest
}

// RevocationList is every revocation in force in the tenant.
type RevocationList struct {
	Items []Revocation `json:"items"`
}

// CatalogRequest publishes a catalog.
type CatalogRequest struct {
	Source  string `json:"source" doc:"The catalog file's text."`
	BasedOn string `json:"basedOn,omitempty" doc:"The digest of the version that was edited. If another catalog is in force by now, nothing is published."`
}

// CatalogVersion identifies a published catalog.
type CatalogVersion struct {
	Version  int      `json:"version"`
	Digest   string   `json:"digest"`
	Warnings []string `json:"warnings,omitempty"`
}
