package identity

import (
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/event"
)

// Target is what a revocation withdraws: a user or a client, from one tool or, with no Tool, from everything.
type Target struct {
	UserRef uuid.UUID `json:"userRef,omitzero"`
	Client  string    `json:"client,omitzero"`
	Tool    string    `json:"tool,omitzero"`
}

// Revoked withdraws access until it is Reinstated.
type Revoked struct {
	ID      uuid.UUID `json:"revocationId"`
	Target  Target    `json:"target"`
	By      Actor     `json:"by"`
	Content Person    `json:"-"`
}

// Name implements event.Event.
func (*Revoked) Name() event.Name { return event.Name{Type: "access.revoked", Schema: 1} }

// Sealed implements event.Sealer.
func (e *Revoked) Sealed() any { return &e.Content }

// Reinstated lifts a revocation.
type Reinstated struct {
	ID     uuid.UUID `json:"revocationId"`
	Target Target    `json:"target"`
	By     Actor     `json:"by"`
}

// Name implements event.Event.
func (*Reinstated) Name() event.Name { return event.Name{Type: "access.reinstated", Schema: 1} }

// GrantEvents decodes a tenant's grants.
var GrantEvents = event.NewCodec(&Revoked{}, &Reinstated{}, &Erasure{Type: TypeErasureBegun}, &Erasure{Type: TypeErased})

// Grants is the revocations in force in one tenant, and its erasures. A value is never changed once it is made.
type Grants struct {
	revoked  map[Target]*Revoked
	erasures event.Trail[*Erasure]
}

// Evolve returns the grants after the events.
func (g Grants) Evolve(events ...event.Event) Grants {
	revoked := make(map[Target]*Revoked, len(g.revoked)+1)
	maps.Copy(revoked, g.revoked)
	g.revoked = revoked
	// erased are the people whose names have yet to be taken out, which is one pass for any number of them.
	erased := map[uuid.UUID]bool{}
	for _, e := range events {
		switch e := e.(type) {
		case *Revoked:
			if erased[e.Target.UserRef] {
				forget(revoked, erased)
			}
			revoked[e.Target] = e
		case *Reinstated:
			delete(revoked, e.Target)
		case *Erasure:
			if g.erasures = g.erasures.With(e); e.Type == TypeErased {
				erased[e.SubjectRef] = true
			}
		}
	}
	forget(revoked, erased)
	return g
}

// Revocation returns the revocation of exactly this target, or nil.
func (g Grants) Revocation(target Target) *Revoked { return g.revoked[target] }

// Revocations lists those in force, oldest first.
func (g Grants) Revocations() []*Revoked {
	return slices.SortedFunc(maps.Values(g.revoked), func(a, b *Revoked) int {
		return strings.Compare(string(a.ID[:]), string(b.ID[:]))
	})
}

func (g Grants) revokes(actor Actor, tool string) bool {
	return g.revoked[Target{Client: actor.Client, Tool: tool}] != nil ||
		g.revoked[Target{UserRef: actor.UserRef, Tool: tool}] != nil
}
