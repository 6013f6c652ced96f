// Package publication is the aggregate that says which catalog is in force.
package publication

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/event"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/skill"
)

// Events decodes the installation's stream of catalogs.
var Events = event.NewCodec(&Published{})

// Digests identify a catalog and the skills that go with it.
type Digests struct {
	Catalog string `json:"digest"`
	Skills  string `json:"skillsDigest,omitzero"`
}

// Published puts a catalog and its skills in force. Tenant and By are empty when a node published its own file.
type Published struct {
	Digests
	Tenant  string         `json:"byTenant,omitzero"`
	By      identity.Actor `json:"by,omitzero"`
	Content Document       `json:"-"`
}

// Document is the content of Published.
type Document struct {
	Catalog jsontext.Value     `json:"catalog"`
	Skills  skill.Set          `json:"skills,omitempty"`
	Keys    catalog.KeyHistory `json:"exclusiveKeys,omitempty"`
}

// Name implements event.Event.
func (*Published) Name() event.Name { return event.Name{Type: "catalog.published", Schema: 1} }

// Sealed implements event.Sealer.
func (e *Published) Sealed() any { return &e.Content }

// History is the digests of each version, oldest first. Versions count from 1.
type History []Digests

// Evolve returns the history after the events.
func (h History) Evolve(events ...event.Event) History {
	h = slices.Clip(h)
	for _, e := range events {
		h = append(h, e.(*Published).Digests)
	}
	return h
}

// InForce returns the digests of the latest version, which are empty if there is none.
func (h History) InForce() Digests {
	if len(h) == 0 {
		return Digests{}
	}
	return h[len(h)-1]
}

// HasCatalog reports whether a catalog was ever published.
func (h History) HasCatalog(digest string) bool {
	return slices.ContainsFunc(h, func(d Digests) bool { return d.Catalog == digest })
}

// HasSkills reports whether a set of skills was ever published.
func (h History) HasSkills(digest string) bool {
	return slices.ContainsFunc(h, func(d Digests) bool { return d.Skills == digest })
}
