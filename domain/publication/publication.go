// Package publication is the aggregate that says which catalog is in force.
package publication

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
)

// Events decodes the installation's stream of catalogs.
var Events = event.NewCodec(&Published{})

// Published puts a catalog in force. Tenant and By are empty when a node published its own file.
type Published struct {
	Digest  string         `json:"digest"`
	Tenant  string         `json:"byTenant,omitzero"`
	By      identity.Actor `json:"by,omitzero"`
	Content Document       `json:"-"`
}

// Document is the content of Published.
type Document struct {
	Catalog jsontext.Value     `json:"catalog"`
	Keys    catalog.KeyHistory `json:"exclusiveKeys,omitempty"`
}

// Name implements event.Event.
func (*Published) Name() event.Name { return event.Name{Type: "catalog.published", Schema: 1} }

// Sealed implements event.Sealer.
func (e *Published) Sealed() any { return &e.Content }

// History is the digest of each version, oldest first. Versions count from 1.
type History []string

// Evolve returns the history after the events.
func (h History) Evolve(events ...event.Event) History {
	h = slices.Clip(h)
	for _, e := range events {
		h = append(h, e.(*Published).Digest)
	}
	return h
}

// InForce returns the digest of the latest version, or "" if there is none.
func (h History) InForce() string {
	if len(h) == 0 {
		return ""
	}
	return h[len(h)-1]
}

// Has reports whether a catalog was ever published.
func (h History) Has(digest string) bool { return slices.Contains(h, digest) }
