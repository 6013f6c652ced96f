package identity

import (
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/event"
)

// The types of an erasure's events.
const (
	TypeErasureBegun = "erasure.begun"
	TypeErased       = "erasure.completed"
)

// Erasure ends every token that was issued by its time to the person, or about them. Once it is completed,
// their key is gone. Its reference is all that is needed to do the same to a restored log.
type Erasure struct {
	Type       string    `json:"-"`
	SubjectRef uuid.UUID `json:"subjectRef"`
	At         time.Time `json:"at"`
	By         Actor     `json:"by"`
}

// Name implements event.Event.
func (e *Erasure) Name() event.Name { return event.Name{Type: e.Type, Schema: 1} }

// Next returns now, or the first instant after the tenant's last erasure if this node's clock is behind that.
func (g Grants) Next(now time.Time) time.Time {
	if last := g.erasures.Last(); last != nil && !now.After(last.At) {
		return last.At.Add(time.Microsecond)
	}
	return now
}

// forget keeps the revocations of erased people in force, without their names. It empties erased.
func forget(revocations map[Target]*Revoked, erased map[uuid.UUID]bool) {
	for target, revoked := range revocations {
		if erased[target.UserRef] {
			revocations[target] = &Revoked{ID: revoked.ID, Target: target, By: revoked.By}
		}
	}
	clear(erased)
}

// outlived looks only at the erasures since the token was issued, which are few.
func (g Grants) outlived(p *Principal) bool {
	for _, e := range g.erasures.Backward() {
		if !p.IsUser() || p.Issued.After(e.At) {
			break
		}
		if e.SubjectRef == p.SubjectRef || e.SubjectRef == p.UserRef {
			return true
		}
	}
	return false
}
